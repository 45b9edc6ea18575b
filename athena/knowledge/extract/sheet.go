package extract

import (
	"context"
	"encoding/xml"
	"slices"
	"strings"

	"github.com/xuri/excelize/v2"
)

// area is a rectangle of cells. It counts from zero, and holds its right and bottom.
type area struct{ left, top, right, bottom int }

// sheetLayout is what a sheet hides and merges. Excelize would load the whole
// sheet to tell, at many times its size.
type sheetLayout struct {
	hiddenRows    map[int]bool
	hiddenColumns [excelize.MaxColumns]bool
	merged        []area
}

func layoutOf(ctx context.Context, archive *office, part string) (*sheetLayout, error) {
	l, row, count := &sheetLayout{hiddenRows: map[int]bool{}}, 0, 0
	return l, archive.tokens(ctx, part, func(token xml.Token) error {
		tag, _ := token.(xml.StartElement)
		e := element{attrs: tag.Attr}
		switch tag.Name.Local {
		case "row":
			count++
			if row = max(row+1, e.number("r")); e.is("hidden") || e.attr("ht") == "0" {
				l.hiddenRows[row-1] = true
			}
		case "col":
			for i := max(e.number("min"), 1); i <= min(e.number("max"), excelize.MaxColumns); i++ {
				count++
				l.hiddenColumns[i-1] = e.is("hidden") || e.attr("width") == "0"
			}
		case "mergeCell":
			count++
			l.merge(e.attr("ref"))
		}
		if count > maxCells {
			return errTooManyCells
		}
		return nil
	})
}

func (l *sheetLayout) merge(ref string) {
	first, last, _ := strings.Cut(ref, ":")
	left, top, err := excelize.CellNameToCoordinates(first)
	right, bottom, lastErr := excelize.CellNameToCoordinates(last)
	if err == nil && lastErr == nil {
		l.merged = append(l.merged, area{left - 1, top - 1, right - 1, bottom - 1})
	}
}

// fillMerged repeats a merged cell in each of its rows, and under each column
// name that it spans, so that a row can be read alone. It stops when count fails.
func (l *sheetLayout) fillMerged(rows [][]string, count func(...string) error) error {
	named := firstFilled(rows)
	for _, a := range l.merged {
		if a.top >= len(rows) || a.left >= len(rows[a.top]) {
			continue
		}
		text := rows[a.top][a.left]
		if len(values(rows[a.top])) == 1 { // a title or note
			a.right = a.left
		}
		for row := a.top; row <= min(a.bottom, len(rows)-1); row++ {
			for column := a.left; column <= min(a.right, a.left+maxSpan); column++ {
				if err := count(text); err != nil {
					return err
				}
				if first, ok := named[column]; len(rows[row]) > 0 && (column == a.left || ok && first < a.top) {
					rows[row] = append(rows[row], make([]string, max(column+1-len(rows[row]), 0))...)
					rows[row][column] = text
				}
			}
		}
	}
	return nil
}

// firstFilled gives each column that has a value the row of its first.
func firstFilled(rows [][]string) map[int]int {
	first := map[int]int{}
	for i, row := range slices.Backward(rows) {
		for column, cell := range row {
			if cell != "" {
				first[column] = i
			}
		}
	}
	return first
}

// shown drops hidden rows, those that a filter hides too, and empties hidden columns.
func (l *sheetLayout) shown(rows [][]string) (shown [][]string) {
	for i, row := range rows {
		if l.hiddenRows[i] {
			continue
		}
		for column := range min(len(row), excelize.MaxColumns) {
			if l.hiddenColumns[column] {
				row[column] = ""
			}
		}
		shown = append(shown, row)
	}
	return shown
}
