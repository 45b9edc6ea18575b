package kernel

import (
	"fmt"
	"math/rand/v2"
	"testing"
	"time"
)

var sink uint64

// cycleTime times a chain of multiplications, which take three cycles each on x86.
func cycleTime() float64 {
	const steps = 100_000
	best := time.Hour
	for range 20 {
		start, x := time.Now(), sink|3
		for range steps {
			x *= x
		}
		best, sink = min(best, time.Since(start)), x
	}
	return best.Seconds() / (3 * steps)
}

// measure runs in each instruction set. It reports operations a cycle in the
// fastest run, to be set against the processor's peak.
func measure(b *testing.B, name string, operations int, prepare func(r *rand.Rand) (run func())) {
	for _, set := range supported() {
		b.Run(name+"/"+set.name, func(b *testing.B) {
			use(b, set)
			run, best := prepare(rand.New(rand.NewPCG(1, 0))), time.Hour
			for b.Loop() {
				start := time.Now()
				run()
				best = min(best, time.Since(start))
			}
			b.ReportMetric(float64(operations)*cycleTime()/best.Seconds(), "ops/cycle")
		})
	}
}

// An operation is a multiplication and its addition.
func BenchmarkLinear(b *testing.B) {
	for _, precision := range []string{"int8", "float32"} {
		for _, shape := range [][3]int{{12, 384, 1536}, {96, 384, 1536}, {96, 1536, 384}} {
			rows, l := shape[0], Linear{In: shape[1], Out: shape[2], Int8: precision == "int8"}
			measure(b, fmt.Sprintf("%s/%dx%dx%d", precision, rows, l.In, l.Out), rows*l.In*l.Out, func(r *rand.Rand) func() {
				l.Pack(normal(r, l.In*l.Out, 1), normal(r, l.Out, 1))
				in, out := Matrix{normal(r, rows*l.In, 1), l.In}, Matrix{normal(r, rows*l.Out, 1), l.Out}
				var scratch Scratch
				return func() { l.Apply(out, in, rows, &scratch) }
			})
		}
	}
}

func BenchmarkAttend(b *testing.B) {
	const size, stride = 32, 1184
	for _, length := range []int{18, 150, 510} {
		measure(b, fmt.Sprint(length), 2*length*length*size, func(r *rand.Rand) func() {
			all := Matrix{normal(r, length*stride, 1), stride}
			h := Head{all, all.From(0, 384), all.From(0, 768), length, size}
			out := Matrix{make([]float32, length*size), size}
			var scratch Scratch
			return func() { h.Attend(out, length, &scratch) }
		})
	}
}

func BenchmarkMatVecInt8(b *testing.B) {
	for _, rows := range []int{2000, 100_000} {
		measure(b, fmt.Sprint(rows), rows*384, func(*rand.Rand) func() {
			matrix, out := make([]int8, rows*384), make([]int32, rows)
			for i := range matrix {
				matrix[i] = int8(i)
			}
			return func() { MatVecInt8(out, matrix, matrix[:384]) }
		})
	}
}
