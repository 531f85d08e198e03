package grade

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"runtime/debug"
	"runtime/metrics"
	"strings"
	"time"

	"transcheck/ir"
)

// Backstops, for an answer whose cost the budgets of steps miss. One that meets them is marked for review, so they
// decide no point. The memory leaves room for the parent in Gradescope's smallest container.
const (
	maxHeap  = 400 << 20
	maxStack = 64 << 20
	maxWait  = 3 * time.Minute
)

// A request asks a worker for one mark. The path is bytes, since it need not be UTF-8.
type request struct {
	Task       int
	Submission []byte
}

// A reply answers a request. The first comes unasked, when the tasks are prepared.
type reply struct {
	Mark  Mark
	Fault *ir.Error // in the assignment
}

// Serve is the work of a process that [Assignment.Class] has started. It returns when its requests end, and ends the
// process if that takes too much memory.
func (a *Assignment) Serve(ctx context.Context, requests io.Reader, replies io.Writer) error {
	debug.SetMaxStack(maxStack)
	go watchMemory()
	decoder, encoder := json.NewDecoder(requests), json.NewEncoder(replies)
	err := a.prepare(ctx)
	if fault, ok := errors.AsType[*ir.Error](err); ok {
		return encoder.Encode(reply{Fault: fault})
	} else if err != nil {
		return err
	}
	for last := (reply{}); ; {
		var r request
		err := encoder.Encode(last)
		if err == nil {
			err = decoder.Decode(&r)
		}
		if err == nil {
			last.Mark, err = a.Tasks[r.Task].Mark(ctx, string(r.Submission))
		}
		if errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
	}
}

func watchMemory() {
	heap := []metrics.Sample{{Name: "/memory/classes/heap/objects:bytes"}}
	for range time.Tick(20 * time.Millisecond) {
		metrics.Read(heap)
		if heap[0].Value.Uint64() > maxHeap {
			fmt.Fprintf(os.Stderr, "it needs over %d MB\n", maxHeap>>20)
			os.Exit(1)
		}
	}
}

// A worker is the parent's end of a process that marks answers. It starts another when that dies.
type worker struct {
	command  func(context.Context) *exec.Cmd
	process  *exec.Cmd // nil if there is none
	requests io.WriteCloser
	replies  *json.Decoder
	stderr   bytes.Buffer
}

func (w *worker) start(ctx context.Context) error {
	process := w.command(ctx)
	process.Env = append(process.Environ(), "GOMAXPROCS=1", "GOGC=800", fmt.Sprint("GOMEMLIMIT=", maxHeap*2/3))
	w.stderr.Reset()
	process.Stderr = &w.stderr
	requests, err := process.StdinPipe()
	if err != nil {
		return err
	}
	replies, err := process.StdoutPipe()
	if err != nil {
		return err
	}
	if err := process.Start(); err != nil {
		return err
	}
	w.process = process
	w.requests, w.replies = requests, json.NewDecoder(replies)
	var ready reply
	if w.replies.Decode(&ready) != nil {
		return fmt.Errorf("the grader failed while it prepared the assignment: %s", w.stop())
	}
	if ready.Fault != nil {
		return ready.Fault
	}
	return nil
}

// stop ends the process, and returns the first line of its standard error, or else how it ended.
func (w *worker) stop() string {
	if w.process == nil {
		return ""
	}
	_ = w.requests.Close() // it may have died already
	err := w.process.Wait()
	w.process = nil
	first, _, _ := strings.Cut(w.stderr.String(), "\n")
	if first == "" && err != nil {
		return err.Error()
	}
	return first
}

func (w *worker) mark(ctx context.Context, t *Task, r request) (Mark, error) {
	if w.process == nil {
		if err := w.start(ctx); err != nil {
			return Mark{}, err
		}
	}
	process := w.process.Process
	timer := time.AfterFunc(maxWait, func() { _ = process.Kill() })
	var answer reply
	err := json.NewEncoder(w.requests).Encode(r)
	if err == nil {
		err = w.replies.Decode(&answer)
	}
	switch late := !timer.Stop(); {
	case late:
		return t.markOf(abandoned("it takes too long", w.stop())), ctx.Err()
	case err != nil:
		return t.markOf(abandoned("it takes too much memory, or the grader failed on it", w.stop())), ctx.Err()
	}
	return answer.Mark, nil
}
