package report

import (
	"bytes"
	"encoding/csv"
	"strings"

	"transcheck/internal/grade"
)

// CSV returns a gradebook as RFC 4180 has it: a row for each student, with a column for each task.
func CSV(g *grade.Grades) []byte {
	header := []string{"student"}
	for _, m := range g.Students[0].Marks {
		header = append(header, m.Task)
	}
	rows := [][]string{append(header, "total", "out of", "to review")}
	for _, s := range g.Students {
		row, review := []string{inert(s.Name)}, []string(nil)
		for _, m := range s.Marks {
			row = append(row, number(m.Score))
			if m.Status == grade.Review {
				review = append(review, strings.TrimSpace(m.Task+": "+m.Summary+". "+m.Note))
			}
		}
		rows = append(rows, append(row, number(s.Score), number(g.Points), inert(strings.Join(review, " "))))
	}
	var b bytes.Buffer
	w := csv.NewWriter(&b)
	w.UseCRLF = true
	_ = w.WriteAll(rows) // a buffer takes all
	return b.Bytes()
}

// inert puts an apostrophe before whatever a spreadsheet could take for a formula: at the start, and after a semicolon,
// at which spreadsheets in many countries split a line.
func inert(text string) string {
	pieces := strings.Split(text, ";")
	for i, piece := range pieces {
		if strings.IndexAny(strings.TrimLeft(piece, " \"\u00a0\u3000"), "=+-@＝＋－＠") == 0 {
			pieces[i] = "'" + piece
		}
	}
	return strings.Join(pieces, ";")
}
