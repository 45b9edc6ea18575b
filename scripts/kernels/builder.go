package main

import (
	"fmt"
	"math"
	"strings"
)

// A builder hands out one routine's registers and adds loops and idioms to a machine.
type builder struct {
	machine
	lanes, width int // of a vector, in floats and in bytes
	offsets      map[string]int
	usedRegs     int
	usedVecs     int
	labels       int
}

// newBuilder also returns the size of the routine's arguments.
func newBuilder(m machine, r routine) (*builder, int) {
	b := &builder{machine: m, lanes: m.info().lanes, width: 4 * m.info().lanes, offsets: map[string]int{}}
	size := 0
	for parameter := range strings.SplitSeq(r.parameters, ", ") {
		name, kind, _ := strings.Cut(parameter, " ")
		b.offsets[name], b.offsets[name+"_base"], b.offsets[name+"_len"] = size, size, size+8
		switch kind {
		case "float32":
			size += 4
		case "int":
			size += 8
		default:
			size += 24
		}
	}
	if r.result != "" {
		b.offsets["ret"] = size
		size += 4
	}
	return b, size
}

func (b *builder) frame(name string) mem {
	return mem{symbol: fmt.Sprintf("%s+%d(FP)", name, b.offsets[name])}
}

func (b *builder) reg() reg {
	b.usedRegs++
	return b.info().registers[b.usedRegs-1]
}

// argument loads an argument into a register of its own.
func (b *builder) argument(name string) reg { return b.reload(b.reg(), name) }

func (b *builder) reload(r reg, name string) reg {
	b.move(r, b.frame(name).symbol)
	return r
}

// stride loads an argument that counts floats, as bytes.
func (b *builder) stride(name string) reg {
	r := b.argument(name)
	b.advanceBy(r, r)
	b.advanceBy(r, r)
	return r
}

func (b *builder) vec() vec {
	if b.usedVecs == b.info().vectors {
		panic("out of vector registers")
	}
	b.usedVecs++
	return vec(b.usedVecs - 1)
}

func (b *builder) vecs(count int) []vec {
	vs := make([]vec, count)
	for i := range vs {
		vs[i] = b.vec()
	}
	return vs
}

func (b *builder) tile(rows, columns int) [][]vec {
	tile := make([][]vec, rows)
	for row := range tile {
		tile[row] = b.vecs(columns)
	}
	return tile
}

func (b *builder) spareVecs() []vec { return b.vecs(b.info().vectors - b.usedVecs) }

// loop runs body at least once, and until the steps that it returns use up counter.
func (b *builder) loop(counter reg, body func() (step int)) {
	b.labels++
	label, t := fmt.Sprint("loop", b.labels), b.info()
	t.emit("PCALIGN $32")
	t.text = append(t.text, label+":\n"...)
	b.countDown(counter, body(), label)
}

// abreast is how many vectors a loop takes at once, to hide their latency.
const abreast = 4

// summed is abreast for loops that add floats up. Every machine keeps the same
// 32 partial sums, and so rounds alike.
func (b *builder) summed() int { return 32 / b.lanes }

// sweep returns a loop over float slices of one length, which can run many
// times. Its body takes the next vectors of each slice from the given pointers.
func (b *builder) sweep(vectors int, slices ...string) func(body func(pointers []reg)) {
	count, pointers := b.reg(), make([]reg, len(slices))
	for i := range pointers {
		pointers[i] = b.reg()
	}
	return func(body func([]reg)) {
		b.reload(count, slices[0]+"_len")
		for i, name := range slices {
			b.reload(pointers[i], name+"_base")
		}
		b.loop(count, func() int {
			body(pointers)
			for _, p := range pointers {
				b.advance(p, vectors*b.width)
			}
			return vectors * b.lanes
		})
	}
}

// rows walks along the rows of a tile, with one pointer for every three.
type rows struct {
	pointers []reg
	stride   reg
}

func (b *builder) rows(count int) rows {
	var r rows
	for range count / 3 {
		r.pointers = append(r.pointers, b.reg())
	}
	return r
}

// point puts r at the start of rows that lie stride bytes apart.
func (b *builder) point(r *rows, start, stride reg) {
	r.stride = stride
	for i, p := range r.pointers {
		b.move(p, string(start))
		if start = p; i > 0 {
			b.skip(p, stride, 3)
		}
	}
}

func (b *builder) skip(pointer, stride reg, count int) {
	for range count {
		b.advanceBy(pointer, stride)
	}
}

func (b *builder) advanceRows(r rows, bytes int) {
	for _, p := range r.pointers {
		b.advance(p, bytes)
	}
}

func (r rows) at(row, offset int) mem {
	return mem{base: r.pointers[row/3], index: r.stride, scale: row % 3, offset: offset}
}

func (b *builder) set(v vec, value float32) vec {
	b.splat(v, b.info().constant(math.Float32bits(value)))
	return v
}

func (b *builder) zero(groups ...[]vec) {
	for _, group := range groups {
		for _, v := range group {
			b.apply(xorBits, v, v, v)
		}
	}
}

func (b *builder) loadAll(vs []vec, from reg) {
	for i, v := range vs {
		b.load(v, from.at(i*b.width))
	}
}

func (b *builder) storeAll(to reg, vs []vec) {
	for i, v := range vs {
		b.store(to.at(i*b.width), v)
	}
}

// each sets dst[i] to src[i] combined with one operand.
func (b *builder) each(o op, dst, src []vec, operand vec) {
	for i := range dst {
		b.apply(o, dst[i], src[i], operand)
	}
}

// zip combines src[i] into dst[i].
func (b *builder) zip(o op, dst, src []vec) {
	for i := range dst {
		b.apply(o, dst[i], dst[i], src[i])
	}
}

// reduce combines every lane of vs into all lanes of the first, which it returns.
func (b *builder) reduce(o op, spare vec, vs ...vec) vec {
	for ; len(vs) > 1; vs = vs[:len(vs)/2] {
		b.zip(o, vs[:len(vs)/2], vs[len(vs)/2:])
	}
	for distance := b.lanes / 2; distance > 0; distance /= 2 {
		b.swap(spare, vs[0], distance)
		b.apply(o, vs[0], vs[0], spare)
	}
	return vs[0]
}
