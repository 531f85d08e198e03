package main

import (
	"context"
	"errors"
	"os"
	"os/exec"
	"path/filepath"

	"transcheck/internal/grade"
	"transcheck/internal/grade/report"
)

type gradeCmd struct {
	Class  gradeClassCmd  `cmd:"" default:"withargs" help:"Grade submissions. The word may be left out."`
	Init   gradeInitCmd   `cmd:"" help:"Write a starter assignment."`
	Check  gradeCheckCmd  `cmd:"" help:"Confirm that the reference earns full marks, and that mutants of it do not."`
	Pack   gradePackCmd   `cmd:"" help:"Build the zip of a Gradescope autograder."`
	Worker gradeWorkerCmd `cmd:"" hidden:""`
}

func (*gradeCmd) Help() string {
	return `A submission is a folder or a single file. Budgets count steps and no solver is used, so it gets the same grade on
any machine. The exit status is 3 if something is marked for the instructor. "transcheck grade class --help" lists
the formats.

Examples:

	transcheck grade init week2
	transcheck grade check week2/assignment.toml
	transcheck grade week2/assignment.toml submissions/* --csv grades.csv --html feedback
	transcheck grade pack week2/assignment.toml -o autograder.zip`
}

type assignmentArg struct {
	Assignment string `arg:"" help:"The assignment's .toml file."`
}

type gradeClassCmd struct {
	assignmentArg
	Submissions  []string `arg:"" name:"submission" help:"A folder or a single file for each student."`
	Feedback     bool     `help:"Print every student's feedback, as is done when there is only one."`
	Jobs         int      `short:"j" placeholder:"N" help:"Grade N submissions at once. By default, one for each core."`
	CSV          string   `name:"csv" placeholder:"FILE" group:"Reports:" help:"Write a gradebook."`
	JUnit        string   `name:"junit" placeholder:"FILE" group:"Reports:" help:"Write JUnit XML."`
	Markdown     string   `placeholder:"FILE" group:"Reports:" help:"Write all marks and feedback as Markdown."`
	HTML         string   `name:"html" placeholder:"DIR" group:"Reports:" help:"Write a page for each student."`
	Gradescope   string   `placeholder:"FILE" group:"Reports:" help:"Write one submission's results.json for Gradescope."`
	PrairieLearn string   `name:"prairielearn" placeholder:"FILE" group:"Reports:" help:"Write one submission's results.json for PrairieLearn."`
	jsonFlag
}

func (c *gradeClassCmd) Run(s *session) error {
	if len(c.Submissions) > 1 && c.Gradescope+c.PrairieLearn != "" {
		return errors.New("--gradescope and --prairielearn take one submission")
	}
	assignment, err := grade.Load(c.Assignment)
	if err != nil {
		return err
	}
	self, err := os.Executable()
	if err != nil {
		return err
	}
	bar := s.startProgress("grading")
	grades, err := assignment.Class(s.ctx, c.Submissions, grade.Options{
		Jobs: c.Jobs, Progress: bar.set,
		Worker: func(ctx context.Context) *exec.Cmd {
			return exec.CommandContext(ctx, self, "grade", "worker", "--", c.Assignment)
		},
	})
	bar.stop()
	if err != nil {
		return err
	}
	if err := errors.Join(c.save(s, grades), c.print(s, grades)); err != nil {
		return err
	}
	return noteReviews(s, grades)
}

func (c *gradeClassCmd) save(s *session, g *grade.Grades) error {
	var errs []error
	write := func(path string, text func(*grade.Grades) []byte) {
		if path != "" {
			errs = append(errs, os.MkdirAll(filepath.Dir(path), 0o777), s.writeFile(path, text(g)))
		}
	}
	writeFor := func(student int, path string, text func(*grade.Grades, *grade.Student) []byte) {
		write(path, func(g *grade.Grades) []byte { return text(g, g.Students[student]) })
	}
	write(c.CSV, report.CSV)
	write(c.JUnit, report.JUnit)
	write(c.Markdown, report.Markdown)
	writeFor(0, c.Gradescope, report.Gradescope)
	writeFor(0, c.PrairieLearn, report.PrairieLearn)
	if c.HTML != "" {
		for i, name := range report.PageNames(g) {
			writeFor(i, filepath.Join(c.HTML, name), report.HTML)
		}
	}
	return errors.Join(errs...)
}

func (c *gradeClassCmd) print(s *session, g *grade.Grades) error {
	switch {
	case isStdout(c.CSV) || isStdout(c.JUnit) || isStdout(c.Markdown) || isStdout(c.Gradescope) || isStdout(c.PrairieLearn):
	case c.JSON:
		return s.printJSON(g)
	case c.Feedback || len(g.Students) == 1:
		for i, student := range g.Students {
			if i > 0 {
				s.printf("\n")
			}
			s.out.Write(report.Text(g, student))
		}
	default:
		s.out.Write(report.Table(g))
	}
	return nil
}

// noteReviews lists what the instructor must look at, and gives the exit status.
func noteReviews(s *session, g *grade.Grades) (status error) {
	for _, student := range g.Students {
		for _, m := range student.Marks {
			if m.Status != grade.Review {
				continue
			}
			status = exitUndecided
			if m.Note != "" {
				m.Summary += " (" + m.Note + ")"
			}
			s.notef("to review: %s, %s: %s", student.Name, m.Task, m.Summary)
		}
	}
	return status
}

// gradeWorkerCmd is the process in which submissions are graded, so that none can bring down the others.
type gradeWorkerCmd struct{ assignmentArg }

func (c *gradeWorkerCmd) Run(s *session) error {
	assignment, err := grade.Load(c.Assignment)
	if err != nil {
		return err
	}
	return assignment.Serve(s.ctx, s.stdin, os.Stdout)
}
