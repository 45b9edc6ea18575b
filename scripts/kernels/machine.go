package main

import (
	"fmt"
	"slices"
)

type (
	// A reg is a general register, by its name.
	reg string
	// A vec is a vector register of 32-bit lanes, by its number.
	vec int
)

// A mem is the address base + index*scale + offset, or else a symbol.
type mem struct {
	base, index   reg
	scale, offset int
	symbol        string
}

func (r reg) at(offset int) mem { return mem{base: r, offset: offset} }

// An op works lane by lane, on floats unless its name says otherwise.
type op int

const (
	add op = iota
	sub
	mul
	div
	maximum
	minimum
	addInt
	orBits
	xorBits
)

// A machine renders abstract instructions. Destinations come first.
type machine interface {
	info() *target
	enter()
	leave()

	move(dst reg, src string) // src is a register or an argument
	advance(r reg, bytes int)
	advanceBy(r, step reg)
	// countDown subtracts step, and jumps while the counter stays above zero.
	countDown(counter reg, step int, label string)
	prefetch(m mem)

	load(v vec, m mem)
	splat(v vec, m mem)
	store(m mem, v vec)
	storeFirst(m mem, v vec)
	// storeBytes stores the low byte of each lane, and may spoil v and spare.
	storeBytes(m mem, v, spare vec)

	apply(o op, dst, a, b vec)
	addProduct(sum, a, b vec)     // sum += a*b
	mulAdd(v, factor, addend vec) // v = v*factor + addend
	toFloat(v vec)                // from int32
	sqrt(v vec)
	shiftLeft(v vec, bits int)
	swap(dst, src vec, lanes int) // exchanges the lanes that are so far apart

	// addTile adds to sums[row][column] the products of the next few codes of
	// each row with a panel's weights, and returns how many it took from a row.
	addTile(sums [][]vec, code func(row, offset int) mem, weights reg, spare []vec) int
	// addBytes adds the products of the next few int8 at a and b to the lanes
	// of sum, and returns how many it took from each.
	addBytes(sum vec, a, b mem, spare []vec) int
}

// A target describes an instruction set and collects the text for it.
type target struct {
	name, arch string
	lanes      int
	vectors    int // how many vector registers a routine may use
	registers  []reg
	// The shape of the int8 tile. Its rows divide tileRows.
	int8Rows, panelVectors int
	// lowestCode is 0 or -128, as the dot product takes codes unsigned or signed.
	lowestCode float32

	text      []byte
	constants []uint32
}

func (t *target) info() *target { return t }

func (t *target) emit(format string, args ...any) {
	t.text = fmt.Appendf(t.text, "\t"+format+"\n", args...)
}

// constant gives the address of some words in the read-only table.
func (t *target) constant(words ...uint32) mem {
	start := 0
	for start < len(t.constants) && !slices.Equal(t.constants[start:min(start+len(words), len(t.constants))], words) {
		start++
	}
	if start == len(t.constants) {
		t.constants = append(t.constants, words...)
	}
	return mem{symbol: fmt.Sprintf("constants<>+%d(SB)", 4*start)}
}

// addDotTile is addTile for machines with a four-byte dot product.
func addDotTile(m machine, dot func(sum, codes, weights vec), sums [][]vec, code func(row, offset int) mem, weights reg, spare []vec) int {
	columns := len(sums[0])
	for column := range columns {
		m.load(spare[column], weights.at(4*m.info().lanes*column))
	}
	for row := range sums {
		codes := spare[columns+row%2]
		m.splat(codes, code(row, 0))
		for column, sum := range sums[row] {
			dot(sum, codes, spare[column])
		}
	}
	return 4
}
