package kernel

import "math"

// masked is the score of a key that is only padding.
const masked = -1e30

// Head is one attention head over one text.
type Head struct {
	Queries, Keys, Values Matrix
	Length                int // of the text, in tokens
	Size                  int // a multiple of HeadBlock
}

// Attend writes the head's output for the first rows of the text, and no
// other row. It may read up to a tile of Queries beyond them.
func (h Head) Attend(out Matrix, rows int, s *Scratch) {
	padded := RoundUp(h.Length, HeadBlock)
	h.prepare(s, padded)
	scale := float32(math.Log2E / math.Sqrt(float64(h.Size)))
	for row := 0; row < rows; row += TileRows {
		mulFloat(s.scores, h.Queries.From(row, 0), s.keys, h.Size, s.scaleBy(scale), s.mask)
		active.softmax(s.scores.Data, s.scores.Stride, h.Length, s.scales[:])
		if row+TileRows <= rows {
			mulFloat(out.From(row, 0), s.scores, h.Values, h.Length, s.scales[:], s.zeros)
			continue
		}
		mulFloat(s.output, s.scores, h.Values, h.Length, s.scales[:], s.zeros)
		for i := range rows - row {
			copy(out.From(row+i, 0).Data, s.output.Row(i))
		}
	}
}

// prepare turns the keys into columns, and masks the padding after them.
func (h Head) prepare(s *Scratch, padded int) {
	// An odd number of cache lines between rows spreads them over the cache.
	stride := padded + HeadBlock/2
	s.keys.Resize(h.Size, stride)
	s.scores.Resize(TileRows, stride)
	s.output.Resize(TileRows, h.Size)
	s.mask, s.zeros = resize(s.mask, padded), resize(s.zeros, h.Size)
	clear(s.mask)
	for i := h.Length; i < padded; i++ {
		s.mask[i] = masked
	}
	for k := 0; k < h.Size; k += 4 {
		a, b, c, d := s.keys.Row(k), s.keys.Row(k+1), s.keys.Row(k+2), s.keys.Row(k+3)
		for i := range h.Length {
			key := (*[4]float32)(h.Keys.Data[i*h.Keys.Stride+k:])
			a[i], b[i], c[i], d[i] = key[0], key[1], key[2], key[3]
		}
	}
	for k := range h.Size {
		clear(s.keys.Row(k)[h.Length:])
	}
}
