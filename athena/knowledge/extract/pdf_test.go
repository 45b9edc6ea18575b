package extract

import (
	"context"
	"errors"
	"fmt"
	"testing"
)

func TestPDF(t *testing.T) {
	frame := func(page int) string {
		return drawn("F", 8, 50, 780, "Internal use") + drawn("F", 8, 300, 20, fmt.Sprint(page))
	}
	row := func(font string, y int, city, limit string) string {
		return drawn(font, 10, 50, y, city) + drawn(font, 10, 250, y, limit)
	}
	expect(t, "a.pdf", pdf(
		frame(1)+drawn("B", 20, 50, 740, "Travel")+drawn("B", 14, 50, 700, "Di\xe1rias")+
			drawn("F", 10, 50, 670, "Every trip is approved by a manager before it is booked, and every reim-")+
			drawn("F", 10, 50, 658, "bursement needs a receipt.")+
			drawn("F", 10, 50, 630, "\x95")+drawn("F", 10, 75, 630, "Book early")+drawn("F", 10, 50, 618, "\x95")+drawn("F", 10, 75, 618, "Fly coach")+
			drawn("B", 10, 50, 590, "Limits")+row("B", 570, "City", "Cap")+row("F", 555, "Rio", "90, or more")+drawn("F", 10, 250, 543, "in February"),
		frame(2)+row("F", 700, "Lima", "70")+row("F", 685, "Quito", "60"),
		frame(3)+drawn("F", 10, 50, 670, "Ask Finance.")+drawn("B", 14, 50, 700, "Doubts"),
	), `Travel
[page 1]
Internal use
[page 1] Diárias
Every trip is approved by a manager before it is booked, and every reimbursement needs a receipt.

- Book early
- Fly coach
[page 1] Diárias > Limits
| City | Cap |
| --- | --- |
| Rio | 90, or more in February |
[page 2] Diárias > Limits
| City | Cap |
| --- | --- |
| Lima | 70 |
| Quito | 60 |
[page 3] Doubts
Ask Finance.`)
}

func TestPDFColumnsAreReadOneAfterTheOther(t *testing.T) {
	expect(t, "a.pdf", pdf(
		drawn("F", 10, 50, 700, "First.")+drawn("F", 10, 50, 600, "Second.")+drawn("F", 10, 320, 700, "Third.")+drawn("F", 10, 320, 600, "Fourth."),
	), "a\n[page 1]\nFirst.\n\nSecond.\n\nThird.\n\nFourth.")
}

func TestPDFKeepsAWordsOwnHyphen(t *testing.T) {
	page := drawn("F", 8, 300, 20, "Page 1 of 1")
	for i, line := range []string{"the on-call rota for 10-", "15 days is paid to on-", "call staff on segunda-", "feira as a reim-", "bursement."} {
		page += drawn("F", 10, 50, 700-12*i, line)
	}
	expect(t, "a.pdf", pdf(page), "a\n[page 1]\nthe on-call rota for 10-15 days is paid to on-call staff on segunda-feira as a reimbursement.")
}

// endsOnUse is cancelled as soon as the reader starts to wait for that.
type endsOnUse struct {
	context.Context
	cancel context.CancelFunc
}

func (c endsOnUse) Done() <-chan struct{} {
	go c.cancel()
	return c.Context.Done()
}

func TestAnInterruptedPDFIsNotRefusedAndSpoilsNoOther(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	if _, err := Read(endsOnUse{ctx, cancel}, File{Name: "a.pdf", Data: samples["a.pdf"](t, 500)}); !errors.Is(err, context.Canceled) {
		t.Errorf("err = %v", err)
	}
	expect(t, "a.pdf", pdf(drawn("F", 10, 50, 700, "Text.")), "a\n[page 1]\nText.")
}

func TestPDFKeepsAFootnotesMarkOutOfANumber(t *testing.T) {
	expect(t, "a.pdf", pdf("BT /F 10 Tf 50 700 Td (Room 12 seats 30) Tj /F 6 Tf 3 Ts (1) Tj ET"), "a\n[page 1]\nRoom 12 seats 30¹")
}
