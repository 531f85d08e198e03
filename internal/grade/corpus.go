package grade

import (
	"cmp"
	"errors"
	"fmt"
	"path/filepath"
	"slices"

	"transcheck/ir"
	"transcheck/ir/text"
	"transcheck/prove/gen"
	"transcheck/trans"
)

// ErrNotIR follows the name of a program that must be a .ir file, and is not.
var ErrNotIR = errors.New("is no .ir file")

// An origin says where a sample came from.
type origin uint8

const (
	generated origin = iota
	killer           // it is a small program on which a mutant of the reference goes wrong
	visible
	hidden
)

// A sample is a program to try answers on.
type sample struct {
	*ir.Program
	origin origin
	sketch *gen.Sketch // if generated
	seed   uint64      // of the inputs that it is run on
	steps  int         // what one run may need, if its loops have long literal ranges
}

// variant returns a sample of a program that was made from that of s.
func (s *sample) variant(prog *ir.Program) *sample {
	return &sample{Program: prog, seed: s.seed, steps: s.steps}
}

// isGiven reports whether the sample is one of the assignment's files.
func (s *sample) isGiven() bool { return s.origin == visible || s.origin == hidden }

func (s *sample) size() int { return gen.Size(s.Program) }

// A flaw is how an answer fails on one sample. Its summary tells nothing of the sample.
type flaw struct {
	verdict
	sample *sample
	line   int          // of a rewrite that was missed
	state  *trans.Match // in which a formula has the wrong value
}

// A corpus holds the programs that an assignment gives for a formula or a rule, and generates more.
type corpus struct {
	task            *Task
	visible, hidden []*sample
}

// newCorpus reads the programs of a task, and opens its reference.
func newCorpus(t *Task) (c *corpus, reference *answer, err error) {
	c = &corpus{task: t}
	err = t.eachGiven(func(source *ir.Source, isHidden bool) error {
		if filepath.Ext(source.Name) != ".ir" {
			return fmt.Errorf("%s %w", source.Name, ErrNotIR)
		}
		prog, err := text.Parse(source)
		if err != nil {
			return err
		}
		if extra := gen.Used(prog) &^ t.features; extra != 0 {
			return fmt.Errorf("%s uses features that are not in play: %s", source.Name, extra)
		}
		if isHidden {
			c.hidden = append(c.hidden, &sample{Program: prog, origin: hidden, seed: t.assignment.Seed})
		} else {
			c.visible = append(c.visible, &sample{Program: prog, origin: visible, seed: t.assignment.Seed})
		}
		return nil
	})
	if err == nil {
		reference, err = t.open(t.Reference)
	}
	return c, reference, err
}

// A stream is a series of generated samples. It never sees a hidden program, so what it makes may be shown.
type stream struct {
	*gen.Generator
	seed uint64
}

// The streams of a task, which differ so that none repeats another's programs.
const (
	sharedStream = iota
	answerStream
	killerStream // also the further benchmarks
	checkStream
)

func (c *corpus) stream(which uint64, aims []*gen.Aim) *stream {
	seed := c.task.assignment.Seed<<2 | which
	return &stream{gen.New(seed, c.task.features, aims...), seed << 20}
}

func (s *stream) next() *sample {
	sketch := s.Next()
	s.seed++
	return &sample{Program: sketch.Program, sketch: sketch, seed: s.seed, steps: sketch.Steps()}
}

// prefer makes many later samples variants of this one.
func (s *stream) prefer(like *sample) {
	if like.sketch != nil {
		s.Keep(like.sketch)
	}
}

// smallestFirst orders samples so that the first flaw is quickly found and shrunk.
func smallestFirst(samples []*sample) []*sample {
	slices.SortStableFunc(samples, func(a, b *sample) int { return cmp.Compare(a.size(), b.size()) })
	return samples
}

// shrink returns the same flaw, if there is one, on as small a program as it can find.
func (c *corpus) shrink(f *flaw, examine func(*sample) *flaw) *flaw {
	const tries = 150
	if f == nil || f.sample.origin == hidden {
		return f
	}
	holds := func(prog *ir.Program) bool {
		candidate := f.sample.variant(prog)
		candidate.origin = killer
		smaller := examine(candidate)
		if smaller == nil || smaller.summary != f.summary || c.isHidden(smaller.sample) {
			return false
		}
		f = smaller
		return true
	}
	if tidy, err := text.Parse(&ir.Source{Name: "before", Text: text.Format(f.sample.Program)}); err == nil {
		holds(tidy)
	}
	if f.status != Review { // which is slow to repeat
		gen.Shrink(f.sample.Program, tries, holds)
	}
	return f
}

// isHidden reports whether s is a hidden program, or has by chance come out like one but for its names.
func (c *corpus) isHidden(s *sample) bool {
	if s.isGiven() || len(c.hidden) == 0 {
		return s.origin == hidden
	}
	form := canonical(s.Program, nil)
	return slices.ContainsFunc(c.hidden, func(h *sample) bool { return canonical(h.Program, nil) == form })
}

// show returns a flaw as a student may see it: after its program, or with no detail if that is hidden.
func (c *corpus) show(f *flaw) *verdict {
	v := f.verdict
	if c.isHidden(f.sample) {
		v.details, v.note = []string{"only a hidden program shows this"}, "on "+f.sample.Source.Name
	} else {
		v.details = append(listing("on this program:", f.sample.Source.Text), v.details...)
	}
	return &v
}

// failure returns the flaw of an answer that the engine gave up on, or refused.
func failure(s *sample, err error) *flaw {
	v := verdict{status: Wrong, summary: "it cannot be carried out", details: []string{err.Error()}}
	if errors.Is(err, trans.ErrUndecided) {
		v.status, v.summary = Review, "not graded: it does not finish within the budget"
	}
	return &flaw{verdict: v, sample: s}
}

// A meter bounds the checker's work on all the programs that one answer is tried on. Most get a small budget, and a
// limited number a large one.
type meter struct{ large int }

func (m *meter) metered(prog *ir.Program, work func(budget int64) (*trans.Result, error)) (*trans.Result, error) {
	const small, perNode, factor, mostLarge = 200_000, 5000, 25, 100
	budget := small + perNode*int64(gen.Size(prog))
	result, err := work(budget)
	if errors.Is(err, trans.ErrUndecided) && m.large < mostLarge {
		m.large++
		return work(factor * budget)
	}
	return result, err
}
