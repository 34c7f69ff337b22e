from ..records.documents import write_json
from . import RECORD_TYPES, generate_schema, get_schema_path

if __name__ == "__main__":
    for name in RECORD_TYPES:
        write_json(get_schema_path(name), generate_schema(name))
