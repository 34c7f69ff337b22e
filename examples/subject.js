// A sampler in JavaScript that speaks the gate's protocol. It needs Node.js and nothing else:
//
//     dpcondorcet-audit gate --subject "node subject.js"
//
// Real numbers are BigInts in units of 2^-P. A rational is a pair [numerator, denominator].
const { randomBytes } = require("node:crypto");
const readline = require("node:readline");

const formatHex = (n) => "0x" + n.toString(16);
const sum = (numbers) => numbers.reduce((a, b) => a + b, 0n);
const gcd = (a, b) => {
  while (b) [a, b] = [b, a % b];
  return a;
};

function parseRational(text) {
  const [numerator, denominator = "1"] = text.split("/");
  return [BigInt(numerator), BigInt(denominator)];
}

// e^-(numerator/denominator): halve the argument, sum the series, and square back.
function computeDecay(numerator, denominator, P) {
  if (numerator >= P * denominator) return 0n;
  const halvings = 40n;
  const scale = P + 2n * halvings;
  const y = (numerator << (scale - halvings)) / denominator;
  let value = 0n;
  for (let term = 1n << scale, j = 1n; term; j++) {
    value += term;
    term = -((term * y) >> scale) / j;
  }
  for (let i = 0n; i < halvings; i++) value = (value * value) >> scale;
  return value >> (scale - P);
}

// Margins as integer multiples of 1/total.
function computeMargins({ candidates, ballots }) {
  const weights = ballots.map((ballot) => parseRational(ballot.weight));
  const total = weights.reduce((common, [, d]) => (common / gcd(common, d)) * d, 1n);
  const w = candidates.map(() => candidates.map(() => 0n));
  ballots.forEach(({ ranking }, ballotIndex) => {
    const units = (weights[ballotIndex][0] * total) / weights[ballotIndex][1];
    const order = ranking.map((name) => candidates.indexOf(name));
    order.forEach((a, rank) => {
      for (const b of order.slice(rank + 1)) {
        w[a][b] += units;
        w[b][a] -= units;
      }
    });
  });
  return { w, total };
}

function computeTable(problem) {
  const { mechanism, precision } = problem;
  const { w, total } = computeMargins(problem);
  const bits = precision + Math.ceil(Math.log2(w.length)) + 2;
  const P = BigInt(bits + w.length + 32); // every weight may be as small as 2^-m
  const one = 1n << P;
  const [betaNumerator, betaDenominator] = parseRational(problem.beta);
  const divisor = betaDenominator * { exp: 2n * total, lap: total, rr: 1n }[mechanism];
  const cache = new Map();
  const getDecay = (steps) =>
    cache.get(steps) ?? cache.set(steps, computeDecay(betaNumerator * steps, divisor, P)).get(steps);

  // Each weight is e^-loss times a product of factors between 1/2 and 1.
  const rows = w.map((row) => {
    let [loss, product] = [0n, one];
    for (const margin of row) {
      const size = mechanism === "rr" ? BigInt(margin !== 0n) : margin < 0n ? -margin : margin;
      if (margin < 0n) loss += size;
      if (mechanism !== "lap") product = (product << P) / (one + getDecay(size));
      else if (margin > 0n) product = (product * (one - getDecay(size) / 2n)) >> P;
      else product /= 2n;
    }
    return { loss, product };
  });
  const minLoss = rows.reduce((low, { loss }) => (loss < low ? loss : low), rows[0].loss);
  const weights = rows.map(({ loss, product }) => product * getDecay(loss - minLoss));

  const totalWeight = sum(weights);
  let cumulative = 0n;
  const boundaries = weights.map((weight) => ((cumulative += weight) << BigInt(bits)) / totalWeight);
  return { bits, boundaries };
}

const findWinner = (boundaries, word) => boundaries.findIndex((boundary) => word < boundary);

const ops = {
  hello: () => ({ name: "subject.js", version: "1", ops: ["law", "draw", "sample"], features: [] }),
  law({ problem }) {
    const { bits, boundaries } = computeTable(problem);
    return { bits, cells: boundaries.map((b, i) => formatHex(b - (boundaries[i - 1] ?? 0n))) };
  },
  draw({ problem, words }) {
    const { boundaries } = computeTable(problem);
    return { winners: words.map((word) => findWinner(boundaries, BigInt(word))) };
  },
  sample({ problem, n }) {
    const { bits, boundaries } = computeTable(problem);
    const size = Math.ceil(bits / 8);
    const bytes = randomBytes(n * size);
    const counts = boundaries.map(() => 0);
    for (let start = 0; start < bytes.length; start += size) {
      const word = BigInt.asUintN(bits, BigInt("0x" + bytes.toString("hex", start, start + size)));
      counts[findWinner(boundaries, word)]++;
    }
    return { counts };
  },
};

readline.createInterface({ input: process.stdin }).on("line", (line) => {
  const request = JSON.parse(line);
  console.log(JSON.stringify(ops[request.op](request)));
});
