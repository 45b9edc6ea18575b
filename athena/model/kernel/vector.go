package kernel

import "math"

// Dot is the dot product of two vectors of one length.
func Dot(a, b []float32) float32 {
	whole := len(a) / Block * Block
	sum := dotPortable(a[whole:], b[whole:len(a)])
	if whole > 0 {
		sum += active.dot(a[:whole], b)
	}
	return sum
}

// Normalize scales a vector to length one, and returns the length that it had.
// A vector of zeros stays as it is.
func Normalize(vector []float32) float32 {
	length := float32(math.Sqrt(float64(Dot(vector, vector))))
	for i := range vector {
		vector[i] /= max(length, tiny)
	}
	return length
}

// MatVec sets out[i] to the dot product of vector and row i of matrix, whose
// rows lie one after another.
func MatVec(out, matrix, vector []float32) {
	for i := range out {
		out[i] = Dot(vector, matrix[i*len(vector):][:len(vector)])
	}
}

// Quantize rounds src to dst in -127..127, and returns the scale that brings it back.
func Quantize(dst []int8, src []float32) float32 {
	var magnitude uint32 // Without their signs, floats order as their bits do.
	for _, x := range src {
		magnitude = max(magnitude, math.Float32bits(x)&math.MaxInt32)
	}
	scale := math.Float32frombits(magnitude) / 127
	inverse := 1 / max(scale, tiny)
	for i, x := range src {
		dst[i] = int8(nearest(x * inverse))
	}
	return scale
}

// tiny keeps a row of zeros from dividing by zero.
const tiny = 1e-20

// nearest rounds a number above -256.
func nearest(x float32) int32 { return int32(x+256.5) - 256 }

// MatVecInt8 is MatVec over vectors from Quantize.
func MatVecInt8(out []int32, matrix, vector []int8) {
	whole := len(vector) / Block * Block
	for i := range out {
		row := matrix[i*len(vector):][:len(vector)]
		out[i] = dotInt8Portable(vector[whole:], row[whole:])
		if whole > 0 {
			out[i] += active.dotInt8(vector[:whole], row)
		}
	}
}
