package main

import (
	"os"
	"sync/atomic"
	"time"

	"github.com/vbauerster/mpb/v8"
	"github.com/vbauerster/mpb/v8/decor"
)

// A progress is a bar on standard error. It appears only on a terminal, and only once the work has taken a second.
// Its methods may be called from any goroutine, and on nil.
type progress struct {
	label       atomic.Value // a string
	done, total atomic.Int64

	finish, finished chan struct{}
}

// startProgress returns a bar, or nil if there is no terminal. Stop it before printing anything.
func (s *session) startProgress(label string) *progress {
	if f, ok := s.stderr.(*os.File); !ok || !isTerminal(f) {
		return nil
	}
	p := &progress{finish: make(chan struct{}), finished: make(chan struct{})}
	p.begin(label)
	go func() {
		defer close(p.finished)
		select {
		case <-time.After(time.Second):
			p.show(s)
		case <-p.finish:
		}
	}()
	return p
}

// set says how much is done. A total of zero is unknown.
func (p *progress) set(done, total int) {
	if p != nil {
		p.done.Store(int64(done))
		p.total.Store(int64(total))
	}
}

// listener returns set in the form that the engine calls, or nil if there is no bar.
func (p *progress) listener() func(done, total int64) {
	if p == nil {
		return nil
	}
	return func(done, total int64) { p.set(int(done), int(total)) }
}

// begin starts the next stage of the work.
func (p *progress) begin(label string) {
	if p != nil {
		p.label.Store(label)
		p.set(0, 0)
	}
}

// stop takes the bar away.
func (p *progress) stop() {
	if p != nil {
		close(p.finish)
		<-p.finished
	}
}

func (p *progress) show(s *session) {
	started := time.Now().Add(-time.Second)
	bars := mpb.New(mpb.WithOutput(s.stderr), mpb.WithWidth(40))
	bar := bars.AddBar(0,
		mpb.PrependDecorators(decor.Any(func(decor.Statistics) string { return p.label.Load().(string) })),
		mpb.AppendDecorators(decor.NewElapsed(decor.ET_STYLE_GO, started)))
	for {
		done, total := p.done.Load(), p.total.Load()
		bar.SetTotal(max(total, done+1), false)
		bar.SetCurrent(min(done, total))
		select {
		case <-time.After(100 * time.Millisecond):
		case <-p.finish:
			bar.Abort(true)
			bars.Wait()
			return
		}
	}
}
