package tokenizer

import (
	"slices"
	"unicode/utf8"
)

// unknownPenalty is how far below the rarest piece SentencePiece scores an
// unknown character.
const unknownPenalty = 10

// unigram cuts a word into the pieces whose scores have the highest sum.
type unigram struct {
	*vocabulary
	modelSpec
}

// A cut is the best way found to reach a byte of the word, by its last piece.
type cut struct {
	score      float64
	id, length int32
}

func (u unigram) appendIDs(ids []int32, word string) []int32 {
	var short [48]cut
	best := slices.Grow(short[:0], len(word)+1)[:len(word)+1]
	for start := range word {
		u.extend(best[start:], word[start:])
	}
	first := len(ids)
	for end := len(word); end > 0; end -= int(best[end].length) {
		id := best[end].id
		if fused := id == u.UnknownID && len(ids) > first && ids[len(ids)-1] == id; !fused {
			ids = append(ids, id)
		}
	}
	slices.Reverse(ids[first:])
	return ids
}

// extend tries every piece that text starts with, after the cut best[0].
func (u unigram) extend(best []cut, text string) {
	for end, characters := 0, 0; end < len(text) && characters < u.LongestPiece; characters++ {
		_, size := utf8.DecodeRuneInString(text[end:])
		end += size
		next := cut{best[0].score, u.UnknownID, int32(end)}
		if id, ok := u.find(text[:end]); ok {
			next.id = id
			next.score += float64(u.scores[id])
		} else if characters == 0 {
			next.score += float64(u.LowestScore) - unknownPenalty
		} else {
			continue
		}
		if best[end].length == 0 || next.score > best[end].score {
			best[end] = next
		}
	}
}

// wordPiece takes the longest piece that fits, again and again.
type wordPiece struct {
	*vocabulary
	modelSpec
}

func (w wordPiece) appendIDs(ids []int32, word string) []int32 {
	if utf8.RuneCountInString(word) > w.LongestWord {
		return append(ids, w.UnknownID)
	}
	first := len(ids)
	for prefix := ""; word != ""; prefix = w.Continuation {
		id, length := w.longest(prefix, word)
		if length == 0 {
			return append(ids[:first], w.UnknownID)
		}
		ids, word = append(ids, id), word[length:]
	}
	return ids
}

func (w wordPiece) longest(prefix, word string) (id int32, length int) {
	marked := prefix + word
	for length = len(word); length > 0; length-- {
		if id, ok := w.find(marked[:len(prefix)+length]); ok {
			return id, length
		}
	}
	return 0, 0
}
