package main

import "math"

// Adding roundingShift to a small float leaves the nearest integer in its low bits.
const roundingShift = 3 << 22

// Minimax polynomials, lowest degree first.
var (
	// exp2Terms gives 2^x on [-0.5, 0.5] to a relative error of 3e-6.
	exp2Terms = []float32{0.999999261, 0.693121805, 0.24024745, 0.0559179443, 0.00957012974}
	// tailTerms gives log2 of the normal distribution function for x <= 0,
	// weighted so that it adds under 5e-7 to GELU's error.
	tailTerms = []float32{-1.00002447, 1.15086374, -0.459848764, 0.0519444378, 0.00712682676, 0.000478831189}
)

func polynomial(b *builder, dst, x []vec, terms []float32, spare vec) {
	for _, v := range dst {
		b.set(v, terms[len(terms)-1])
	}
	for degree := len(terms) - 2; degree >= 0; degree-- {
		b.set(spare, terms[degree])
		for i, v := range dst {
			b.mulAdd(v, x[i], spare)
		}
	}
}

// exp2 sets dst to 2^x and spoils x and whole. Its floor keeps later products
// clear of denormal numbers, which are slow.
func exp2(b *builder, dst, x, whole []vec, spare vec) {
	b.each(maximum, x, x, b.set(spare, -60))
	b.each(add, whole, x, b.set(spare, roundingShift))
	b.each(sub, dst, whole, spare)
	b.zip(sub, x, dst)
	polynomial(b, dst, x, exp2Terms, spare)
	for _, v := range whole {
		b.shiftLeft(v, 23)
	}
	b.zip(addInt, dst, whole)
}

// gelu computes max(x, 0) - |x|·Φ(-|x|), which needs no division.
func gelu(b *builder) {
	x, negative, tail, spare := b.vecs(abreast), b.vecs(abreast), b.vecs(abreast), b.vec()
	sign, zero := b.set(b.vec(), float32(math.Copysign(0, -1))), b.set(b.vec(), 0)
	b.sweep(len(x), "x")(func(p []reg) {
		b.loadAll(x, p[0])
		b.each(orBits, negative, x, sign)
		polynomial(b, x, negative, tailTerms, spare)
		exp2(b, tail, x, negative, spare)
		b.loadAll(x, p[0])
		b.each(orBits, negative, x, sign)
		b.each(maximum, x, x, zero)
		for i, v := range x {
			b.addProduct(v, negative[i], tail[i])
		}
		b.storeAll(p[0], x)
	})
}

// softmax takes several rows together, since one short row is all latency.
func softmax(b *builder) {
	together, parts := tileRows, 16/b.lanes // Every machine keeps 16 partial sums, and so rounds alike.
	if parts > 1 {
		together /= 2
	}
	start, stride, scales, left := b.argument("scores_base"), b.stride("stride"), b.argument("scales_base"), b.reg()
	cursor, spare, pool := b.rows(together), b.vec(), b.tile(1+max(3, parts), together)
	peaks, x, whole, powers := pool[0], pool[1], pool[2], pool[3]
	sums := pool[1:][:parts] // By then the powers are in memory.
	// across loads each vector of the rows in turn, and then calls body.
	across := func(vectors int, into []vec, body func(vector int)) {
		b.point(&cursor, start, stride)
		b.loop(b.reload(left, "length"), func() int {
			for i := range vectors {
				for row, v := range into {
					b.load(v, cursor.at(row, i*b.width))
				}
				body(i)
			}
			b.advanceRows(cursor, vectors*b.width)
			return vectors * b.lanes
		})
	}
	for first := 0; first < tileRows; first += together {
		for _, peak := range peaks {
			b.set(peak, -math.MaxFloat32)
		}
		across(1, x, func(int) { b.zip(maximum, peaks, x) })
		for _, peak := range peaks {
			b.reduce(maximum, spare, peak)
		}
		across(parts, x, func(i int) {
			b.zip(sub, x, peaks)
			exp2(b, powers, x, whole, spare)
			for row, v := range powers {
				b.store(cursor.at(row, i*b.width), v)
			}
		})
		b.zero(sums...)
		across(parts, peaks, func(i int) { b.zip(add, sums[i], peaks) })
		for row := range together {
			var partial []vec
			for _, sum := range sums {
				partial = append(partial, sum[row])
			}
			b.apply(div, peaks[row], b.set(peaks[row], 1), b.reduce(add, spare, partial...))
			b.storeFirst(scales.at(4*(first+row)), peaks[row])
		}
		b.skip(start, stride, together)
	}
}

func addNorm(b *builder) {
	x, y, sums := b.vecs(b.summed()), b.vecs(b.summed()), b.vecs(b.summed())
	count, mean, factor := b.vec(), b.vec(), b.vec()
	b.splat(count, b.frame("count"))
	b.zero(sums)
	b.sweep(len(x), "x", "delta")(func(p []reg) {
		b.loadAll(x, p[0])
		b.loadAll(y, p[1])
		b.zip(add, x, y)
		b.zip(add, sums, x)
		b.storeAll(p[0], x)
	})
	b.apply(div, mean, b.reduce(add, y[0], sums...), count)
	b.zero(sums)
	b.sweep(len(x), "x")(func(p []reg) {
		b.loadAll(x, p[0])
		b.each(sub, x, x, mean)
		for i, sum := range sums {
			b.addProduct(sum, x[i], x[i])
		}
	})
	b.apply(div, factor, b.reduce(add, y[0], sums...), count)
	b.splat(y[0], b.frame("epsilon"))
	b.apply(add, factor, factor, y[0])
	b.sqrt(factor)
	b.apply(div, factor, b.set(y[0], 1), factor)
	b.sweep(len(x), "x", "gain", "bias")(func(p []reg) {
		gains, biases := sums, y
		b.loadAll(x, p[0])
		b.loadAll(gains, p[1])
		b.loadAll(biases, p[2])
		b.each(sub, x, x, mean)
		b.each(mul, x, x, factor)
		for i, v := range biases {
			b.addProduct(v, x[i], gains[i])
		}
		b.storeAll(p[0], biases)
	})
}

func encode(b *builder) {
	x, lows, highs := b.vecs(abreast), b.vecs(abreast), b.vecs(abreast)
	inverse, zeroCode, spare := b.vec(), b.vec(), b.vec()
	codes, ranges, sweep := b.argument("codes_base"), b.argument("ranges_base"), b.sweep(len(x), "x")
	b.zero(lows, highs)
	sweep(func(p []reg) {
		b.loadAll(x, p[0])
		b.zip(minimum, lows, x)
		b.zip(maximum, highs, x)
	})
	low, step := b.reduce(minimum, spare, lows...), b.reduce(maximum, spare, highs...)
	b.apply(sub, step, step, low)
	b.mulAdd(step, b.set(x[0], 1.0/254), b.set(spare, 1e-20))
	b.apply(div, inverse, b.set(spare, 1), step)
	b.apply(mul, low, low, inverse)
	b.apply(sub, zeroCode, b.set(spare, b.info().lowestCode+0.5), low)
	b.apply(add, zeroCode, zeroCode, b.set(spare, roundingShift))
	origin := x[0]
	b.apply(sub, origin, spare, zeroCode)
	b.apply(mul, origin, origin, step)
	b.storeFirst(ranges.at(0), step)
	b.storeFirst(ranges.at(4), origin)
	sweep(func(p []reg) {
		b.loadAll(x, p[0])
		for i, v := range x {
			b.mulAdd(v, inverse, zeroCode)
			b.storeBytes(codes.at(i*b.lanes), v, spare)
		}
		b.advance(codes, abreast*b.lanes)
	})
}
