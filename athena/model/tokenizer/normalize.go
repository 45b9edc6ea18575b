package tokenizer

import (
	"cmp"
	"regexp"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"
)

type normalizerSpec struct {
	Type        string
	Normalizers []normalizerSpec
	Charsmap    []byte `json:"precompiled_charsmap"`

	Pattern struct{ Regex, String string }
	Content string

	StripLeft  bool `json:"strip_left"`
	StripRight bool `json:"strip_right"`

	CleanText    bool  `json:"clean_text"`
	SpaceChinese bool  `json:"handle_chinese_chars"`
	StripAccents *bool `json:"strip_accents"`
	Lowercase    bool
}

type normalizer func(string) string

func newNormalizer(s normalizerSpec) (normalizer, error) {
	switch s.Type {
	case "Precompiled":
		return newCharsmap(s.Charsmap)
	case "BertNormalizer":
		return s.bert, nil
	case "Strip":
		return s.strip, nil
	case "Replace":
		pattern, err := regexp.Compile(cmp.Or(s.Pattern.Regex, regexp.QuoteMeta(s.Pattern.String)))
		return func(text string) string { return pattern.ReplaceAllLiteralString(text, s.Content) }, err
	case "Sequence", "":
		return chain(s.Normalizers)
	}
	return nil, unsupported("normalizer", s.Type)
}

func chain(specs []normalizerSpec) (normalizer, error) {
	steps := make([]normalizer, len(specs))
	for i, s := range specs {
		var err error
		if steps[i], err = newNormalizer(s); err != nil {
			return nil, err
		}
	}
	return func(text string) string {
		for _, step := range steps {
			text = step(text)
		}
		return text
	}, nil
}

func (s normalizerSpec) strip(text string) string {
	if s.StripLeft {
		text = strings.TrimLeftFunc(text, unicode.IsSpace)
	}
	if s.StripRight {
		text = strings.TrimRightFunc(text, unicode.IsSpace)
	}
	return text
}

func (s normalizerSpec) bert(text string) string {
	if s.CleanText {
		text = strings.Map(dropControl, text)
	}
	if s.SpaceChinese {
		text = spaceChinese(text)
	}
	if s.StripAccents == nil && s.Lowercase || s.StripAccents != nil && *s.StripAccents {
		text = strings.Map(dropAccent, norm.NFD.String(text))
	}
	if s.Lowercase {
		text = strings.ToLower(text)
	}
	return text
}

func dropControl(r rune) rune {
	if r == '\t' || r == '\n' || r == '\r' {
		return ' '
	}
	if r == unicode.ReplacementChar || unicode.In(r, unicode.Cc, unicode.Cf, unicode.Co) {
		return -1
	}
	return r
}

func dropAccent(r rune) rune {
	if unicode.Is(unicode.Mn, r) {
		return -1
	}
	return r
}

func spaceChinese(text string) string {
	var out strings.Builder
	for _, r := range text {
		if isChinese(r) {
			out.WriteString(" " + string(r) + " ")
		} else {
			out.WriteRune(r)
		}
	}
	return out.String()
}

// isChinese is BERT's own test, which is narrower than unicode.Han.
func isChinese(r rune) bool {
	for _, block := range [...][2]rune{
		{0x3400, 0x4DBF}, {0x4E00, 0x9FFF}, {0xF900, 0xFAFF}, {0x20000, 0x2A6DF},
		{0x2A700, 0x2B81F}, {0x2B920, 0x2CEAF}, {0x2F800, 0x2FA1F},
	} {
		if r <= block[1] {
			return r >= block[0]
		}
	}
	return false
}
