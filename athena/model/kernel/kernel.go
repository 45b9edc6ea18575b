// Package kernel holds the arithmetic that the models and the vector index
// spend their time in, in AVX2, AVX-512, NEON and plain Go.
//
// A row's result never depends on the rows that are computed with it, and
// AVX2 and AVX-512 give the same bits.
package kernel

import "math/bits"

//go:generate go run ../../../scripts/kernels .

const (
	// TileRows is how many rows a product computes at once. Matrices have room
	// for their rows rounded up to it, and the spare rows of a result are junk.
	TileRows = 6
	// Block divides the length of every row, except in the functions on plain vectors.
	Block = 64
	// HeadBlock divides the size of an attention head.
	HeadBlock = 32
)

// routines are the inner loops for one instruction set. The portable ones say
// what each does. The others check no bounds, and need at least one element.
type routines struct {
	name       string
	panelWidth int // how many columns mulInt8 computes

	mulInt8  func(out []float32, outStride int, codes []byte, ranges []float32, panel []byte, depth, rows int)
	mulFloat func(out []float32, outStride int, a []float32, aStride int, b []float32, bStride, depth int, scales, bias []float32)
	encode   func(codes []byte, ranges, x []float32)
	addNorm  func(x, delta, gain, bias []float32, count, epsilon float32)
	gelu     func(x []float32)
	softmax  func(scores []float32, stride, length int, scales []float32)
	dot      func(a, b []float32) float32
	dotInt8  func(a, b []int8) int32
}

var active = supported()[0]

// Name is the instruction set in use.
func Name() string { return active.name }

// AddNorm adds delta to the row x and applies layer normalisation to the sum.
func AddNorm(x, delta, gain, bias []float32, epsilon float32) {
	active.addNorm(wholeBlocks(x), delta[:len(x)], gain[:len(x)], bias[:len(x)], float32(len(x)), epsilon)
}

// GELU applies the Gaussian error linear unit in place.
func GELU(x []float32) { active.gelu(wholeBlocks(x)) }

func wholeBlocks(x []float32) []float32 {
	if len(x) == 0 || len(x)%Block != 0 {
		panic("kernel: a row's length is not a multiple of Block")
	}
	return x
}

// Matrix is rows that start Stride apart.
type Matrix struct {
	Data   []float32
	Stride int
}

// From is the part of m that starts at a row and a column.
func (m Matrix) From(row, column int) Matrix {
	return Matrix{m.Data[row*m.Stride+column:], m.Stride}
}

// Row is row i, with any padding that follows it.
func (m Matrix) Row(i int) []float32 { return m.Data[i*m.Stride:][:m.Stride] }

// span is Data, checked to hold so many rows and columns.
func (m Matrix) span(rows, columns int) []float32 { return m.Data[:(rows-1)*m.Stride+columns] }

// Resize makes room for rows, rounded up to whole tiles. The contents are undefined.
func (m *Matrix) Resize(rows, stride int) {
	m.Data, m.Stride = resize(m.Data, RoundUp(rows, TileRows)*stride), stride
}

// RoundUp is the least multiple of unit that is not below n.
func RoundUp(n, unit int) int { return (n + unit - 1) / unit * unit }

// resize allocates powers of two, which are aligned to cache lines.
func resize[T any](s []T, length int) []T {
	if cap(s) < length {
		s = make([]T, 1<<bits.Len(uint(length-1)))
	}
	return s[:length]
}

// Scratch is one goroutine's working memory. The zero value is ready, and
// grows to the largest job that it meets.
type Scratch struct {
	codes                []byte
	ranges, mask, zeros  []float32
	keys, scores, output Matrix
	scales               [TileRows]float32
}

func (s *Scratch) scaleBy(scale float32) []float32 {
	for i := range s.scales {
		s.scales[i] = scale
	}
	return s.scales[:]
}
