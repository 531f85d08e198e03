package grade

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"

	"transcheck/ir"
	"transcheck/prove/gen"
	"transcheck/trans"
)

// Limits on an assignment. With maxFeedback, the first two keep a student's results under 1 MB.
const (
	maxTasks     = 50
	maxTitle     = 200 // bytes
	maxPoints    = 1_000_000
	maxGenerated = 100_000
)

// How many programs or inputs a task generates unless it says. A rule that rewrites a single node fires in most
// programs, and so needs fewer.
const defaultGenerated, defaultForOneNode = 1000, 300

// An Assignment is what an assignment.toml says.
type Assignment struct {
	Title    string    `toml:"title"`
	Seed     uint64    `toml:"seed"`
	Features *[]string `toml:"features"` // nil for all
	Allow    []string  `toml:"allow"`
	Tasks    []*Task   `toml:"task"`

	source *ir.Source
	files  *folder
}

// A Task is one question. Its paths are relative to the assignment's file, but for File.
type Task struct {
	Name      string    `toml:"name"`
	Title     string    `toml:"title"`
	Kind      string    `toml:"kind"`
	Points    float64   `toml:"points"`
	File      string    `toml:"file"` // what a student hands in
	Reference string    `toml:"reference"`
	Visible   []string  `toml:"visible"` // patterns of programs; for a program task, of inputs
	Hidden    []string  `toml:"hidden"`
	Features  *[]string `toml:"features"` // nil for the assignment's
	Allow     *[]string `toml:"allow"`    // likewise
	Generated int       `toml:"generated"`
	For       string    `toml:"for"`      // of a formula: its metavariables
	Original  string    `toml:"original"` // of a program
	Cost      Cost      `toml:"cost"`     // "" to have the judge choose

	assignment *Assignment
	features   gen.Features
	allowed    []string
	judge      judge
	prepared   bool
}

// Load reads an assignment and all the files that it names.
func Load(file string) (*Assignment, error) {
	source, err := ir.ReadSource(file)
	if err != nil {
		return nil, err
	}
	a := &Assignment{source: source, files: newFolder(os.DirFS(filepath.Dir(file)), ir.MaxFileSize)}
	if err := toml.NewDecoder(bytes.NewReader(source.Text)).DisallowUnknownFields().Decode(a); err != nil {
		return nil, a.placed(err)
	}
	if len(a.Tasks) == 0 || len(a.Tasks) > maxTasks {
		return nil, source.Errorf(1, "an assignment has from 1 to %d of [[task]]", maxTasks)
	}
	a.Title = cmp.Or(a.Title, "Assignment")
	if len(a.Title) > maxTitle {
		return nil, source.Errorf(1, "a title has at most %d bytes", maxTitle)
	}
	for i, t := range a.Tasks {
		t.assignment = a
		if err := t.load(a.Tasks[:i]); err != nil {
			return nil, t.atHeader(err)
		}
	}
	return a, nil
}

// Points returns the most that a submission can earn.
func (a *Assignment) Points() float64 {
	var sum float64
	for _, t := range a.Tasks {
		sum += t.Points
	}
	return hundredths(sum)
}

// placed gives an error of the TOML reader its place.
func (a *Assignment) placed(err error) error {
	fault, ok := errors.AsType[*toml.DecodeError](err)
	cause := strings.TrimPrefix(err.Error(), "toml: ")
	if unknown, isUnknown := errors.AsType[*toml.StrictMissingError](err); isUnknown {
		fault, ok = &unknown.Errors[0], true
		key := fault.Key()[len(fault.Key())-1]
		keys := slices.DeleteFunc(allKeys(), func(known string) bool { return known == key })
		cause = fmt.Sprintf("there is no key `%s` here%s", key, ir.DidYouMean(key, keys))
	}
	if !ok {
		return a.source.Errorf(1, "%s", cause)
	}
	line, column := fault.Position()
	return a.source.Errorf(a.lineWhere(line, func([]byte) bool { return true })+ir.Pos(column-1), "%s", cause)
}

// lineWhere returns the start of the nth line that passes a test, or else of the file.
func (a *Assignment) lineWhere(n int, test func([]byte) bool) ir.Pos {
	at := ir.Pos(1)
	for line := range bytes.Lines(a.source.Text) {
		if test(line) {
			n--
			if n == 0 {
				return at
			}
		}
		at += ir.Pos(len(line))
	}
	return 1
}

// atHeader places an error at the task's header, unless it has a place of its own.
func (t *Task) atHeader(err error) error {
	if _, placed := errors.AsType[*ir.Error](err); placed {
		return err
	}
	a, isHeader := t.assignment, func(line []byte) bool { return bytes.HasPrefix(bytes.TrimSpace(line), []byte("[[")) }
	return a.source.Errorf(a.lineWhere(slices.Index(a.Tasks, t)+1, isHeader), "%v", err)
}

func (t *Task) load(earlier []*Task) error {
	t.Title = cmp.Or(t.Title, t.Name)
	t.File = cmp.Or(t.File, t.Name+cmp.Or(path.Ext(t.Original), ".trans"))
	if err := cmp.Or(t.checkKeys(earlier), t.inherit()); err != nil {
		return err
	}
	k, err := kindOf(t)
	if err != nil {
		return err
	}
	t.judge, err = k.newJudge(t)
	t.Generated = cmp.Or(t.Generated, defaultGenerated)
	return err
}

func (t *Task) checkKeys(earlier []*Task) error {
	const nameLetters = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_"
	switch {
	case t.Name == "" || strings.Trim(t.Name, nameLetters) != "":
		return errors.New("a task needs a name of letters, digits and _")
	case max(len(t.Title), len(t.Name), len(t.File)) > maxTitle:
		return fmt.Errorf("a title or a name has at most %d bytes", maxTitle)
	case !(t.Points > 0 && t.Points <= maxPoints) || hundredths(t.Points) != t.Points:
		return fmt.Errorf("a task needs points, from 0.01 to %d in hundredths", maxPoints)
	case t.Generated < 0 || t.Generated > maxGenerated:
		return fmt.Errorf("`generated` is from 1 to %d", maxGenerated)
	case strings.ContainsAny(t.File, `/\`):
		return errors.New("`file` is a name without a folder")
	}
	for _, other := range earlier {
		if strings.EqualFold(other.Name, t.Name) || strings.EqualFold(other.File, t.File) {
			return fmt.Errorf("the task %s has the same name or file; each needs its own, so that a slip costs only one", other.Name)
		}
	}
	return nil
}

// inherit settles the features and the standard names that are in play.
func (t *Task) inherit() (err error) {
	t.features, t.allowed = gen.All, *cmp.Or(t.Allow, &t.assignment.Allow)
	if names := cmp.Or(t.Features, t.assignment.Features); names != nil {
		if t.features, err = gen.ParseFeatures(*names); err != nil {
			return err
		}
	}
	items, err := trans.Library().Items()
	known := slices.Clone(analyses)
	for _, item := range items {
		known = append(known, item.Name)
	}
	for _, name := range t.allowed {
		if !slices.Contains(known, name) {
			return fmt.Errorf("`allow` has `%s`, which is no standard macro, rule or analysis%s", name, ir.DidYouMean(name, known))
		}
	}
	return err
}

// open returns one of the assignment's own files.
func (t *Task) open(name string) (*answer, error) {
	a := t.assignment
	return a.files.answer(path.Clean(name), filepath.Join(filepath.Dir(a.source.Name), name))
}

// eachGiven visits the task's visible files, and then its hidden ones.
func (t *Task) eachGiven(visit func(source *ir.Source, hidden bool) error) error {
	seen := map[string]bool{}
	for i, pattern := range slices.Concat(t.Visible, t.Hidden) {
		hidden := i >= len(t.Visible)
		names, err := fs.Glob(t.assignment.files.within, path.Clean(pattern))
		if err != nil || len(names) == 0 {
			return fmt.Errorf("no file in the assignment's folder fits %q", pattern)
		}
		for _, name := range names {
			if wasHidden, again := seen[name]; again && wasHidden != hidden {
				return fmt.Errorf("%s is both visible and hidden", name)
			} else if again {
				continue
			}
			seen[name] = hidden
			file, err := t.open(name)
			if err != nil {
				return err
			}
			if err := visit(file.Source, hidden); err != nil {
				return err
			}
		}
	}
	return nil
}
