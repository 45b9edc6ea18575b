package main

import (
	"fmt"
	"slices"
)

// x86 is what AVX2 and AVX-512 share.
type x86 struct {
	*target
	prefix string // of a vector register's name
}

func newX86(t target, prefix string) x86 {
	t.arch = "amd64"
	t.registers = []reg{"AX", "BX", "CX", "DX", "SI", "DI", "R8", "R9", "R10", "R11", "R12", "R13", "R14", "R15"}
	return x86{&t, prefix}
}

// do emits an instruction whose operands are in the assembler's order: destination last.
func (x x86) do(mnemonic string, operands ...any) {
	separator := " "
	for _, operand := range operands {
		mnemonic, separator = mnemonic+separator+x.operand(operand), ", "
	}
	x.emit("%s", mnemonic)
}

func (x x86) operand(operand any) string {
	switch o := operand.(type) {
	case vec:
		return fmt.Sprint(x.prefix, int(o))
	case int:
		return fmt.Sprint("$", o)
	case mem:
		if o.symbol != "" {
			return o.symbol
		}
		if o.scale > 0 {
			return fmt.Sprintf("%d(%s)(%s*%d)", o.offset, o.base, o.index, o.scale)
		}
		return fmt.Sprintf("%d(%s)", o.offset, o.base)
	}
	return fmt.Sprint(operand)
}

// low names the first 128 bits of a vector.
func low(v vec) string { return fmt.Sprint("X", int(v)) }

func (x x86) enter() {}

func (x x86) leave() {
	x.do("VZEROUPPER")
	x.do("RET")
}

func (x x86) countDown(counter reg, step int, label string) {
	x.do("SUBQ", step, counter)
	x.do("JGT", label)
}

func (x x86) move(dst reg, src string)     { x.do("MOVQ", src, dst) }
func (x x86) advance(r reg, bytes int)     { x.do("ADDQ", bytes, r) }
func (x x86) advanceBy(r, step reg)        { x.do("ADDQ", step, r) }
func (x x86) prefetch(m mem)               { x.do("PREFETCHT1", m) }
func (x x86) load(v vec, m mem)            { x.do("VMOVUPS", m, v) }
func (x x86) splat(v vec, m mem)           { x.do("VBROADCASTSS", m, v) }
func (x x86) store(m mem, v vec)           { x.do("VMOVUPS", v, m) }
func (x x86) storeFirst(m mem, v vec)      { x.do("VMOVSS", low(v), m) }
func (x x86) addProduct(sum, a, b vec)     { x.do("VFMADD231PS", b, a, sum) }
func (x x86) mulAdd(v, factor, addend vec) { x.do("VFMADD213PS", addend, factor, v) }
func (x x86) toFloat(v vec)                { x.do("VCVTDQ2PS", v, v) }
func (x x86) sqrt(v vec)                   { x.do("VSQRTPS", v, v) }
func (x x86) shiftLeft(v vec, bits int)    { x.do("VPSLLD", bits, v, v) }

func (x x86) apply(o op, dst, a, b vec) {
	x.do([...]string{
		add: "VADDPS", sub: "VSUBPS", mul: "VMULPS", div: "VDIVPS", maximum: "VMAXPS", minimum: "VMINPS",
		addInt: "VPADDD", orBits: "VORPS", xorBits: "VXORPS",
	}[o], b, a, dst)
}

// Shuffle controls that exchange neighbours, and pairs, among four.
const swapOnes, swapTwos = 0xB1, 0x4E

func (x x86) swap(dst, src vec, lanes int) {
	switch {
	case lanes == 1:
		x.do("VPERMILPS", swapOnes, src, dst)
	case lanes == 2:
		x.do("VPERMILPS", swapTwos, src, dst)
	case x.lanes == 8:
		x.do("VPERM2F128", 1, src, src, dst)
	case lanes == 4:
		x.do("VSHUFF32X4", swapOnes, src, src, dst)
	default:
		x.do("VSHUFF32X4", swapTwos, src, src, dst)
	}
}

func (x x86) addBytes(sum vec, a, b mem, spare []vec) int {
	x.do("VPMOVSXBW", a, spare[0])
	x.do("VPMOVSXBW", b, spare[1])
	x.do("VPMADDWD", spare[1], spare[0], spare[0])
	x.apply(addInt, sum, sum, spare[0])
	return 2 * x.lanes
}

type avx512 struct{ x86 }

func newAVX512() avx512 {
	return avx512{newX86(target{name: "AVX512", lanes: 16, vectors: 32, int8Rows: 6, panelVectors: 4}, "Z")}
}

func (x avx512) storeBytes(m mem, v, _ vec) { x.do("VPMOVDB", v, m) }

func (x avx512) addTile(sums [][]vec, code func(row, offset int) mem, weights reg, spare []vec) int {
	return addDotTile(x, func(sum, codes, weights vec) { x.do("VPDPBUSD", weights, codes, sum) }, sums, code, weights, spare)
}

type avx2 struct{ x86 }

func newAVX2() avx2 {
	return avx2{newX86(target{name: "AVX2", lanes: 8, vectors: 16, int8Rows: 3, panelVectors: 2}, "Y")}
}

func (x avx2) storeBytes(m mem, v, spare vec) {
	const lowBytes = 0x0c080400
	x.do("VPSHUFB", x.constant(slices.Repeat([]uint32{lowBytes}, x.lanes)...), v, v)
	x.do("VEXTRACTI128", 1, v, low(spare))
	x.do("VPUNPCKLDQ", low(spare), low(v), low(v))
	x.do("VMOVQ", low(v), m)
}

// addTile adds four products in 16 bits before it widens them, which takes
// three multiplications where the usual sequence takes four. The packing of
// the weights guarantees that those sums fit.
func (x avx2) addTile(sums [][]vec, code func(row, offset int) mem, weights reg, spare []vec) int {
	const depth = 16
	panel, first, second, near, far, ones := spare[:4], spare[4], spare[5], spare[6], spare[7], spare[8]
	x.splat(ones, x.constant(0x00010001))
	for k := 0; k < depth; k += 8 {
		for i, v := range panel {
			x.load(v, weights.at(16*k+32*i))
		}
		for row := range sums {
			x.splat(first, code(row, k))
			x.splat(second, code(row, k+4))
			for column, sum := range sums[row] {
				x.do("VPMADDUBSW", panel[column], first, near)
				x.do("VPMADDUBSW", panel[2+column], second, far)
				x.do("VPADDW", far, near, near)
				x.do("VPMADDWD", ones, near, near)
				x.apply(addInt, sum, sum, near)
			}
		}
	}
	return depth
}
