"""Samplers by id. An id appears in stored results, so it never changes."""

from collections.abc import Callable
from typing import Any, TypeVar

SamplerT = TypeVar("SamplerT", bound=type[Any])

FAULTS: dict[str, type] = {}
HONEST: dict[str, type] = {}


def register_fault(fault_id: str) -> Callable[[SamplerT], SamplerT]:
    return _register_sampler(FAULTS, fault_id)


def register_honest(sampler_id: str) -> Callable[[SamplerT], SamplerT]:
    return _register_sampler(HONEST, sampler_id)


def _register_sampler(registry: dict[str, type], sampler_id: str) -> Callable[[SamplerT], SamplerT]:
    def add_sampler(sampler: SamplerT) -> SamplerT:
        sampler.name, registry[sampler_id] = sampler_id, sampler
        return sampler

    return add_sampler
