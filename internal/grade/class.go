package grade

import (
	"context"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"

	"transcheck"
	"transcheck/internal/parallel"
)

// Grades are the marks of a class.
type Grades struct {
	Title    string     `json:"title"`
	Points   float64    `json:"points"`
	Students []*Student `json:"students"` // in the order in which their submissions were given
}

// A Student is the marks of one submission.
type Student struct {
	Name   string  `json:"name"` // printable
	Score  float64 `json:"score"`
	Review bool    `json:"review"` // some task is marked for the instructor
	Marks  []Mark  `json:"tasks"`
}

// Options say how to grade a class. None of them changes a mark.
type Options struct {
	// Worker returns a command that loads the same assignment and calls [Assignment.Serve] on its standard streams.
	Worker func(context.Context) *exec.Cmd
	Jobs   int // how many to run at once; 0 for one a core
	// Progress, if not nil, hears how many submissions are done. Several goroutines may call it at once.
	Progress func(done, total int)
}

// Class marks every task of some submissions. Its error is a fault in the assignment, or that of ctx.
func (a *Assignment) Class(ctx context.Context, submissions []string, options Options) (*Grades, error) {
	grades := &Grades{Title: printable(a.Title), Points: a.Points()}
	for _, name := range namesOf(submissions) {
		grades.Students = append(grades.Students, &Student{Name: name})
	}
	if options.Jobs <= 0 {
		options.Jobs = parallel.Cores()
	}
	const worthAWorker = 8 // submissions, since each worker prepares the tasks for itself
	workers := make([]worker, min(options.Jobs, (len(submissions)+worthAWorker-1)/worthAWorker))
	for i := range workers {
		workers[i].command = options.Worker
		defer workers[i].stop()
	}
	var done atomic.Int64
	return grades, parallel.ForWorkers(len(workers), len(submissions), func(w, i int) error {
		err := a.markAll(ctx, &workers[w], submissions[i], grades.Students[i])
		if err == nil && options.Progress != nil {
			options.Progress(int(done.Add(1)), len(submissions))
		}
		return err
	})
}

func (a *Assignment) markAll(ctx context.Context, w *worker, submission string, s *Student) error {
	for i, t := range a.Tasks {
		mark, err := w.mark(ctx, t, request{i, []byte(submission)})
		if err != nil {
			return err
		}
		s.Marks = append(s.Marks, mark)
		s.Score, s.Review = hundredths(s.Score+mark.Score), s.Review || mark.Status == Review
	}
	return nil
}

// namesOf names each submission by the last part of its path or, if that would name two alike, by all of it.
func namesOf(submissions []string) []string {
	names := make([]string, len(submissions))
	for i, path := range submissions {
		names[i] = filepath.Base(path)
		if extension := filepath.Ext(path); extension == ".trans" || slices.Contains(transcheck.Extensions(), extension) {
			names[i] = strings.TrimSuffix(names[i], extension)
		}
	}
	ambiguous := len(slices.Compact(slices.Sorted(slices.Values(names)))) < len(names)
	for i, path := range submissions {
		if ambiguous {
			names[i] = filepath.ToSlash(filepath.Clean(path))
		}
		names[i] = printable(names[i])
	}
	return names
}
