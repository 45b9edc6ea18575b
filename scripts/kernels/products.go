package main

// tileRows is kernel.TileRows.
const tileRows = 6

func mulInt8(b *builder) {
	out, outStride := b.argument("out_base"), b.stride("outStride")
	codes, ranges, depth, left := b.argument("codes_base"), b.argument("ranges_base"), b.argument("depth"), b.argument("rows")
	weights, k, ahead := b.reg(), b.reg(), b.argument("panel_base")
	b.advanceBy(ahead, b.reload(k, "panel_len"))
	t := b.info()
	cursor, sums := b.rows(t.int8Rows), b.tile(t.int8Rows, t.panelVectors)
	spare := b.spareVecs()
	b.loop(left, func() int {
		b.zero(sums...)
		b.point(&cursor, codes, depth)
		b.reload(weights, "panel_base")
		b.loop(b.reload(k, "depth"), func() int {
			taken := b.addTile(sums, cursor.at, weights, spare)
			b.advanceRows(cursor, taken)
			b.advance(weights, taken*t.panelVectors*b.lanes)
			// The next panel arrives from memory while this one is multiplied.
			b.prefetch(ahead.at(0))
			b.advance(ahead, taken*t.panelVectors*b.lanes/8)
			return taken
		})
		b.point(&cursor, out, outStride)
		decodeTile(b, cursor, sums, ranges, weights, spare)
		b.skip(out, outStride, t.int8Rows)
		b.skip(codes, depth, t.int8Rows)
		b.advance(ranges, 8*t.int8Rows)
		return t.int8Rows
	})
}

// decodeTile stores sum*scale*step + total*origin + bias, with the scale, total
// and bias of each column from the panel's tail, and the step and origin of each row.
func decodeTile(b *builder, out rows, sums [][]vec, ranges, tail reg, spare []vec) {
	scale, total, bias, step, origin := spare[0], spare[1], spare[2], spare[3], spare[4]
	columns := len(sums[0])
	for column := range columns {
		for i, v := range []vec{scale, total, bias} {
			b.load(v, tail.at((i*columns+column)*b.width))
		}
		for row := range sums {
			sum := sums[row][column]
			b.splat(step, ranges.at(8*row))
			b.splat(origin, ranges.at(8*row+4))
			b.toFloat(sum)
			b.apply(mul, step, step, scale)
			b.mulAdd(origin, total, bias)
			b.addProduct(origin, sum, step)
			b.store(out.at(row, column*b.width), origin)
		}
	}
}

func mulFloat(b *builder) {
	out, outStride := b.argument("out_base"), b.stride("outStride")
	a, aStride := b.argument("a_base"), b.stride("aStride")
	columnStart, bStride := b.argument("b_base"), b.stride("bStride")
	scales, bias, left := b.argument("scales_base"), b.argument("bias_base"), b.argument("bias_len")
	column, k, cursor := b.reg(), b.reg(), b.rows(tileRows)
	columns := max(2, 16/b.lanes)
	sums, operands, factor := b.tile(tileRows, columns), b.vecs(columns), b.vecs(2)
	b.loop(left, func() int {
		b.zero(sums...)
		b.point(&cursor, a, aStride)
		b.move(column, string(columnStart))
		b.loop(b.reload(k, "depth"), func() int {
			b.loadAll(operands, column)
			for row := range sums {
				b.splat(factor[row%2], cursor.at(row, 0))
				for i, sum := range sums[row] {
					b.addProduct(sum, factor[row%2], operands[i])
				}
			}
			b.advanceRows(cursor, 4)
			b.advanceBy(column, bStride)
			return 1
		})
		b.point(&cursor, out, outStride)
		b.loadAll(operands, bias)
		for row := range sums {
			b.splat(factor[0], scales.at(4*row))
			for i, sum := range sums[row] {
				b.mulAdd(sum, factor[0], operands[i])
				b.store(cursor.at(row, i*b.width), sum)
			}
		}
		for _, pointer := range []reg{out, columnStart, bias} {
			b.advance(pointer, columns*b.width)
		}
		return columns * b.lanes
	})
}

func dot(b *builder) {
	sums, x, y := b.vecs(b.summed()), b.vecs(b.summed()), b.vecs(b.summed())
	b.zero(sums)
	b.sweep(len(x), "a", "b")(func(p []reg) {
		b.loadAll(x, p[0])
		b.loadAll(y, p[1])
		for i, sum := range sums {
			b.addProduct(sum, x[i], y[i])
		}
	})
	b.storeFirst(b.frame("ret"), b.reduce(add, x[0], sums...))
}

func dotInt8(b *builder) {
	x, y, left := b.argument("a_base"), b.argument("b_base"), b.argument("a_len")
	sums, spare := b.vecs(2), b.vecs(2)
	b.zero(sums)
	b.loop(left, func() (taken int) {
		for _, sum := range sums {
			taken += b.addBytes(sum, x.at(taken), y.at(taken), spare)
		}
		b.advance(x, taken)
		b.advance(y, taken)
		return taken
	})
	b.storeFirst(b.frame("ret"), b.reduce(addInt, spare[0], sums...))
}
