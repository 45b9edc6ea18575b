package kernel

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"
)

// use switches the instruction set for the rest of a test.
func use(t testing.TB, set *routines) {
	previous := active
	active = set
	t.Cleanup(func() { active = previous })
}

func normal(r *rand.Rand, length int, deviation float64) []float32 {
	values := make([]float32, length)
	for i := range values {
		values[i] = float32(r.NormFloat64() * deviation)
	}
	return values
}

func randomMatrix(r *rand.Rand, rows, columns int) Matrix {
	stride := columns + r.IntN(20)
	return Matrix{normal(r, RoundUp(rows, TileRows)*stride, 1), stride}
}

func (m Matrix) cut(rows, columns int) (values []float32) {
	for i := range rows {
		values = append(values, m.Row(i)[:columns]...)
	}
	return values
}

func wantClose(t *testing.T, what string, got, want []float32, tolerance float64) {
	t.Helper()
	for i := range want {
		if !(math.Abs(float64(got[i]-want[i])) <= tolerance) {
			t.Fatalf("%s: element %d of %d is %v, want %v", what, i, len(want), got[i], want[i])
		}
	}
}

// agree runs compute on random inputs in every instruction set. They must be
// near the portable one, and the two of x86 must be identical.
func agree(t *testing.T, tolerance float64, compute func(r *rand.Rand) []float32) {
	for seed := range uint64(30) {
		results := map[string][]float32{}
		for _, set := range supported() {
			use(t, set)
			results[set.name] = compute(rand.New(rand.NewPCG(seed, 0)))
		}
		for name, got := range results {
			wantClose(t, name, got, results[portable.name], tolerance)
		}
		wantClose(t, "AVX2 against AVX512", results["AVX2"], results["AVX512"], 0)
	}
}

func TestLinear(t *testing.T) {
	for _, c := range []struct {
		int8                   bool
		fromPortable, fromTrue float64
	}{{false, 1e-5, 1e-5}, {true, 0.02, 0.1}} {
		var scratch Scratch
		agree(t, c.fromPortable, func(r *rand.Rand) []float32 {
			l, rows := Linear{In: Block * (1 + r.IntN(5)), Out: Block * (1 + r.IntN(3)), Int8: c.int8}, 1+r.IntN(20)
			weights, bias := normal(r, l.In*l.Out, 1/math.Sqrt(float64(l.In))), normal(r, l.Out, 1)
			in, out := randomMatrix(r, rows, l.In), randomMatrix(r, rows, l.Out)
			l.Pack(weights, bias)
			l.Apply(out, in, rows, &scratch)
			var want []float32
			for i := range rows * l.Out {
				want = append(want, dotPortable(weights[i%l.Out*l.In:][:l.In], in.Row(i/l.Out))+bias[i%l.Out])
			}
			wantClose(t, active.name+" against the definition", out.cut(rows, l.Out), want, c.fromTrue)
			return out.cut(rows, l.Out)
		})
	}
}

// The largest codes against weights of one sign are what overflows 16 bits.
func TestInt8DoesNotOverflow(t *testing.T) {
	agree(t, 0.01, func(r *rand.Rand) []float32 {
		l := Linear{In: 1536, Out: Block, Int8: true}
		weights := make([]float32, l.In*l.Out)
		for i := range weights {
			weights[i] = float32(1-i/l.In%2*2) * (1 + r.Float32()/20)
		}
		l.Pack(weights, make([]float32, l.Out))
		in, out := Matrix{slices.Repeat([]float32{1}, l.In), l.In}, randomMatrix(r, 1, l.Out)
		l.Apply(out, in, 1, &Scratch{})
		return out.cut(1, l.Out)
	})
}

func TestInt8TakesZeros(t *testing.T) {
	agree(t, 0, func(r *rand.Rand) []float32 {
		l, bias := Linear{In: Block, Out: Block, Int8: true}, normal(r, Block, 1)
		l.Pack(make([]float32, l.In*l.Out), bias)
		out := randomMatrix(r, 1, l.Out)
		l.Apply(out, Matrix{make([]float32, l.In), l.In}, 1, &Scratch{})
		wantClose(t, active.name, out.Data, bias, 0)
		return bias
	})
}

func TestAttend(t *testing.T) {
	var scratch Scratch
	agree(t, 2e-5, func(r *rand.Rand) []float32 {
		h := Head{Length: 1 + r.IntN(70), Size: HeadBlock * (1 + r.IntN(2))}
		h.Queries, h.Keys, h.Values = randomMatrix(r, h.Length, h.Size), randomMatrix(r, h.Length, h.Size), randomMatrix(r, h.Length, h.Size)
		rows, out := 1+r.IntN(h.Length), randomMatrix(r, h.Length, h.Size)
		want := Matrix{slices.Clone(out.Data), out.Stride}
		for i := range rows {
			attendByDefinition(want.Row(i)[:h.Size], h, i)
		}
		h.Attend(out, rows, &scratch)
		wantClose(t, active.name+" against the definition", out.Data, want.Data, 2e-5)
		return out.Data
	})
}

func attendByDefinition(out []float32, h Head, query int) {
	weights, total := make([]float64, h.Length), 0.0
	for i := range weights {
		weights[i] = math.Exp(float64(dotPortable(h.Queries.Row(query)[:h.Size], h.Keys.Row(i))) / math.Sqrt(float64(h.Size)))
		total += weights[i]
	}
	clear(out)
	for i, weight := range weights {
		for k := range out {
			out[k] += h.Values.Row(i)[k] * float32(weight/total)
		}
	}
}

func TestSoftmaxOfExtremeScores(t *testing.T) {
	agree(t, 1e-5, func(r *rand.Rand) []float32 {
		scores, scales := normal(r, TileRows*HeadBlock, 1e4), make([]float32, TileRows)
		active.softmax(scores, HeadBlock, HeadBlock, scales)
		return append(scores, scales...)
	})
}

func TestAddNorm(t *testing.T) {
	agree(t, 1e-5, func(r *rand.Rand) []float32 {
		n := Block * (1 + r.IntN(12))
		x := normal(r, n, 5)
		AddNorm(x, normal(r, n, 1), normal(r, n, 1), normal(r, n, 1), 1e-5)
		return x
	})
}

func TestGELU(t *testing.T) {
	agree(t, 2e-6, func(r *rand.Rand) []float32 {
		x := normal(r, Block*(1+r.IntN(12)), 3)
		copy(x, []float32{0, 20, -20, 1e4, -1e4, 1e-30})
		GELU(x)
		return x
	})
}

func TestFloatVectors(t *testing.T) {
	agree(t, 1e-4, func(r *rand.Rand) []float32 {
		n, out := r.IntN(400), make([]float32, r.IntN(9))
		MatVec(out, normal(r, n*len(out), 1), normal(r, n, 1))
		return out
	})
}

func TestInt8Vectors(t *testing.T) {
	agree(t, 0, func(r *rand.Rand) []float32 {
		n := 1 + r.IntN(400)
		floats, codes, out := normal(r, 2*n, 1), make([]int8, 2*n), make([]int32, 2)
		scale := Quantize(codes, floats)
		for i, code := range codes {
			wantClose(t, "Quantize", []float32{float32(code) * scale}, floats[i:i+1], float64(scale)*0.501)
		}
		MatVecInt8(out, codes, codes[:n])
		return []float32{float32(out[0]), float32(out[1])}
	})
}
