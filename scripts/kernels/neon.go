package main

import (
	"fmt"
	"strings"
)

// Registers that the NEON machine keeps for itself.
const (
	neonTable   = "R24"
	neonAddress = "R25"
	neonSpare   = vec(31)
)

// neon is arm64 with the dot-product extension.
type neon struct{ *target }

func newNEON() neon {
	t := &target{name: "NEON", arch: "arm64", lanes: 4, vectors: int(neonSpare), int8Rows: 6, panelVectors: 4, lowestCode: -128}
	for i := range 16 {
		t.registers = append(t.registers, reg(fmt.Sprint("R", i)))
	}
	return neon{t}
}

// An encoding is an instruction that is written as a number, since Go's
// assembler lacks most of NEON.
type encoding struct {
	name string
	bits uint32
}

func (n neon) word(e encoding, operands ...vec) {
	var names []string
	for i, v := range operands {
		e.bits |= uint32(v) << [...]int{0, 5, 16}[i]
		names = append(names, fmt.Sprint("v", int(v)))
	}
	n.emit("WORD $0x%08x // %s %s", e.bits, e.name, strings.Join(names, ", "))
}

// address gives an operand for m, first folding in an index if it has one.
func (n neon) address(m mem) string {
	if offset, ok := strings.CutPrefix(m.symbol, "constants<>+"); ok {
		return strings.Replace(offset, "SB", neonTable, 1)
	}
	if m.symbol != "" {
		return m.symbol
	}
	if m.scale > 0 {
		n.emit("ADD %s<<%d, %s, %s", m.index, m.scale-1, m.base, neonAddress)
		m.base = neonAddress
	}
	return fmt.Sprintf("%d(%s)", m.offset, m.base)
}

func (n neon) countDown(counter reg, step int, label string) {
	n.emit("SUBS $%d, %s", step, counter)
	n.emit("BGT %s", label)
}

func (n neon) enter()                    { n.emit("MOVD $constants<>(SB), %s", neonTable) }
func (n neon) leave()                    { n.emit("RET") }
func (n neon) move(dst reg, src string)  { n.emit("MOVD %s, %s", src, dst) }
func (n neon) advance(r reg, bytes int)  { n.emit("ADD $%d, %s", bytes, r) }
func (n neon) advanceBy(r, step reg)     { n.emit("ADD %s, %s", step, r) }
func (n neon) prefetch(m mem)            { n.emit("PRFM %s, PLDL2KEEP", n.address(m)) }
func (n neon) load(v vec, m mem)         { n.emit("FMOVQ %s, F%d", n.address(m), v) }
func (n neon) store(m mem, v vec)        { n.emit("FMOVQ F%d, %s", v, n.address(m)) }
func (n neon) storeFirst(m mem, v vec)   { n.emit("FMOVS F%d, %s", v, n.address(m)) }
func (n neon) addProduct(sum, a, b vec)  { n.word(encoding{"fmla", 0x4E20CC00}, sum, a, b) }
func (n neon) toFloat(v vec)             { n.word(encoding{"scvtf", 0x4E21D800}, v, v) }
func (n neon) sqrt(v vec)                { n.word(encoding{"fsqrt", 0x6EA1F800}, v, v) }
func (n neon) shiftLeft(v vec, bits int) { n.emit("VSHL $%d, V%d.S4, V%[2]d.S4", bits, v) }
func (n neon) dot(sum, a, b vec)         { n.word(encoding{"sdot", 0x4E809400}, sum, a, b) }

func (n neon) splat(v vec, m mem) {
	address := n.address(m)
	if !strings.HasPrefix(address, "0(") {
		n.emit("MOVD $%s, %s", address, neonAddress)
		address = "0(" + neonAddress + ")"
	}
	n.emit("VLD1R %s, [V%d.S4]", address[1:], v)
}

func (n neon) storeBytes(m mem, v, _ vec) {
	n.word(encoding{"xtn.4h", 0x0E612800}, v, v)
	n.word(encoding{"xtn.8b", 0x0E212800}, v, v)
	n.storeFirst(m, v)
}

func (n neon) apply(o op, dst, a, b vec) {
	n.word([...]encoding{
		add: {"fadd", 0x4E20D400}, sub: {"fsub", 0x4EA0D400}, mul: {"fmul", 0x6E20DC00}, div: {"fdiv", 0x6E20FC00},
		maximum: {"fmax", 0x4E20F400}, minimum: {"fmin", 0x4EA0F400},
		addInt: {"add", 0x4EA08400}, orBits: {"orr", 0x4EA01C00}, xorBits: {"eor", 0x6E201C00},
	}[o], dst, a, b)
}

func (n neon) mulAdd(v, factor, addend vec) {
	n.apply(orBits, neonSpare, v, v)
	n.apply(orBits, v, addend, addend)
	n.addProduct(v, neonSpare, factor)
}

func (n neon) swap(dst, src vec, lanes int) {
	if lanes == 1 {
		n.emit("VREV64 V%d.S4, V%d.S4", src, dst)
	} else {
		n.emit("VEXT $8, V%d.B16, V%[1]d.B16, V%d.B16", src, dst)
	}
}

func (n neon) addTile(sums [][]vec, code func(row, offset int) mem, weights reg, spare []vec) int {
	return addDotTile(n, n.dot, sums, code, weights, spare)
}

func (n neon) addBytes(sum vec, a, b mem, spare []vec) int {
	n.load(spare[0], a)
	n.load(spare[1], b)
	n.dot(sum, spare[0], spare[1])
	return 16
}
