package ctl

import (
	"errors"
	"fmt"
)

// ErrMisuse is wrapped by the errors that say a formula, a graph or a question is malformed.
var ErrMisuse = errors.New("misuse of ctl")

func misuse(format string, args ...any) error {
	return fmt.Errorf("%w: %s", ErrMisuse, fmt.Sprintf(format, args...))
}

// An Engine keeps what is known about one model from one [Engine.Run] to the next. All the formulas that it is asked
// about must come from one [Logic].
type Engine struct {
	checker *Checker
	err     error // what ended a run
}

// NewEngine returns an engine for m. If poll is not nil, it is called now and then with the number of steps
// taken since the last call, and stops [Engine.Run] by returning an error.
func NewEngine(m Model, poll func(work int64) error) *Engine {
	c := newChecker(m, poll)
	if client, ok := m.(Attacher); ok {
		client.Attach(c)
	}
	return &Engine{checker: c}
}

// Run calls questions, which may use the checker until it returns. A question that cannot be answered does not return
// at all: Run does, with poll's error, that given to Stop, or a misuse. Every later Run returns the same error.
func (e *Engine) Run(questions func(*Checker)) (err error) {
	defer func() {
		switch r := recover().(type) {
		case nil:
		case stopped:
			e.err = r.err
		default:
			panic(r)
		}
		err = e.err
	}()
	if e.err == nil {
		questions(e.checker)
		e.checker.report()
	}
	return nil
}

// Track makes the engine record what each answer rests on, so that a change invalidates only what it can affect.
// Without it, a change discards all that is cached, and no job goes stale. It must precede all questions.
// onStale, if not nil, hears of each job that goes stale, with the arguments that Begin had.
func (e *Engine) Track(onStale func(owner int32, n Node)) {
	if c := e.checker; c.logic != nil || c.isTracking {
		e.err = misuse("Track must be called once, before the first question")
	} else {
		c.startTracking(c.model.Len(), onStale)
	}
}

// Adopt gives e the trees that another engine of the same graph has built so far. The two may then run at once, as
// long as the graph does not change.
func (e *Engine) Adopt(other *Engine) { e.checker.graph.adopt(&other.checker.graph) }

// stopped is the panic that unwinds a question as far as Run.
type stopped struct{ err error }

func (s stopped) Error() string {
	return "a ctl.Checker was stopped outside Engine.Run: " + s.err.Error()
}

func stop(err error) { panic(stopped{err}) }

// A meter counts steps of work, and lets the client stop a run that takes too many.
type meter struct {
	work int64 // since the last report
	poll func(work int64) error
}

const pollEvery = 1 << 16

// Stop ends [Engine.Run] with an error.
func (*meter) Stop(err error) {
	if err == nil {
		err = misuse("Stop needs an error")
	}
	stop(err)
}

// Spend counts steps of work.
func (m *meter) Spend(steps int) {
	m.work += int64(steps)
	if m.work >= pollEvery {
		m.report()
	}
}

func (m *meter) report() {
	work := m.work
	m.work = 0
	if m.poll != nil {
		if err := m.poll(work); err != nil {
			stop(err)
		}
	}
}
