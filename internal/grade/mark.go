package grade

import (
	"context"
	"errors"
	"fmt"
	"math"
	"strings"
	"unicode"

	"transcheck/ir"
)

// A Status says what became of a task.
type Status string

// The statuses. All but Review are decided.
const (
	Full    Status = "full"
	Partial Status = "partial"
	Wrong   Status = "wrong"
	Invalid Status = "invalid" // it could not be read
	Missing Status = "missing"
	Review  Status = "review" // the grader could not decide; the score is what is sure so far
)

// A Mark is what one answer earned. Its texts are printable, and short enough for any report.
type Mark struct {
	Task     string  `json:"task"`
	Title    string  `json:"title"`
	Status   Status  `json:"status"`
	Score    float64 `json:"score"`
	Points   float64 `json:"points"`
	Summary  string  `json:"summary"`            // one line
	Feedback string  `json:"feedback,omitempty"` // lines that show why
	// Note is for the instructor alone, since it may name a hidden program.
	Note string `json:"note,omitempty"`
}

// A judge marks answers to one task.
type judge interface {
	// prepare does the work that all answers share. Its error is a fault in the assignment.
	prepare(ctx context.Context) error
	judge(ctx context.Context, file *answer) *verdict
	// check judges the reference without trusting it, and then mutants of it.
	check(ctx context.Context) (*verdict, []Mutant)
}

// A verdict is what a judge finds.
type verdict struct {
	status  Status
	share   float64 // of the points
	summary string
	details []string
	note    string
}

// earned returns the verdict on an answer that has no fault but that it may fall short.
func earned(share float64, summary string, details ...string) *verdict {
	v := &verdict{status: Partial, share: max(0, min(share, 1)), summary: summary, details: details}
	if share >= 1 {
		v.status = Full
	} else if share <= 0 {
		v.status = Wrong
	}
	return v
}

// unreadable returns the verdict on a file that is missing or does not load.
func unreadable(err error) *verdict {
	v := &verdict{status: Invalid, summary: err.Error()}
	if errors.Is(err, errMissing) {
		v.status = Missing
	}
	if placed, ok := errors.AsType[*ir.Error](err); ok && placed.Column < maxLine && strings.TrimSpace(placed.Text) != "" {
		v.details = []string{strings.ReplaceAll(placed.Text, "\t", " "), strings.Repeat(" ", max(placed.Column-1, 0)) + "^"}
	}
	return v
}

// abandoned returns the verdict on an answer that the grader did not survive.
func abandoned(why, note string) *verdict {
	return &verdict{status: Review, summary: "not graded: " + why, note: note}
}

// Mark judges a submission's answer to t. The submission is a folder or a single file, and whatever is wrong with it is
// in the mark. The error is a fault in the assignment, or that of ctx.
func (t *Task) Mark(ctx context.Context, submission string) (Mark, error) {
	if err := t.prepare(ctx); err != nil {
		return Mark{}, err
	}
	var v *verdict
	if err := t.withAnswer(submission, func(file *answer) { v = t.judgeSafely(ctx, file) }); err != nil {
		v = unreadable(err)
	}
	return t.markOf(v), ctx.Err()
}

func (a *Assignment) prepare(ctx context.Context) error {
	for _, t := range a.Tasks {
		if err := t.prepare(ctx); err != nil {
			return err
		}
	}
	return nil
}

func (t *Task) prepare(ctx context.Context) error {
	if t.prepared {
		return nil
	}
	switch err := t.judge.prepare(ctx); {
	case ctx.Err() != nil:
		return ctx.Err()
	case err != nil:
		return t.atHeader(err)
	}
	t.prepared = true
	return nil
}

func (t *Task) judgeSafely(ctx context.Context, file *answer) (v *verdict) {
	defer func() {
		if cause := recover(); cause != nil {
			v = abandoned("the grader failed on this answer", fmt.Sprint("panic: ", cause))
		}
	}()
	return t.judge.judge(ctx, file)
}

func (t *Task) markOf(v *verdict) Mark {
	score := hundredths(v.share * t.Points)
	if v.share < 1 {
		score = min(score, hundredths(t.Points-0.01)) // rounding never hides a fault
	}
	return Mark{
		Task: t.Name, Title: printable(t.Title), Status: v.status, Score: score, Points: t.Points,
		Summary: printable(v.summary), Feedback: feedback(v.details), Note: printable(v.note),
	}
}

func hundredths(x float64) float64 { return math.Round(x*100) / 100 }

// Limits on the text of a mark.
const (
	maxLine     = 300     // characters
	maxFeedback = 5 << 10 // bytes
)

// printable returns text as one short line that can neither steer a terminal nor reorder what is around it.
func printable(text string) string {
	runes := []rune(strings.Map(func(r rune) rune {
		if unicode.IsGraphic(r) {
			return r
		}
		return unicode.ReplacementChar
	}, text))
	if len(runes) > maxLine {
		runes = append(runes[:maxLine], '…')
	}
	return string(runes)
}

func feedback(lines []string) string {
	var b strings.Builder
	for _, line := range lines {
		if b.Len() > maxFeedback {
			return b.String() + "…"
		}
		b.WriteString(strings.TrimRight(printable(line), " ") + "\n")
	}
	return strings.TrimSuffix(b.String(), "\n")
}

// listing returns a program's text under a heading, with its lines numbered.
func listing(heading string, text []byte) []string {
	lines := []string{heading}
	for line := range strings.Lines(string(text)) {
		line = strings.ReplaceAll(strings.TrimRight(line, "\r\n"), "\t", "  ")
		lines = append(lines, fmt.Sprintf("%3d  %s", len(lines), line))
	}
	return lines
}

// place names a node for a student.
func place(fn *ir.Func, n *ir.Node) string {
	switch n {
	case fn.Entry:
		return "the entry of " + fn.Name
	case fn.Exit:
		return "the exit of " + fn.Name
	}
	return fmt.Sprintf("line %d, `%s`", n.Line, n.Stmt)
}
