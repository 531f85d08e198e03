package solver

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"strconv"
	"strings"
	"time"
)

// endMark is echoed after each batch of commands, so that we know where its reply ends.
const endMark = "end-of-reply"

// maxReply bounds what we read from a program that may be no solver at all.
const maxReply = 64 << 20

// A process is a running solver.
type process struct {
	cmd *exec.Cmd
	in  io.WriteCloser
	out io.ReadCloser
}

func start(path string, args []string) (*process, error) {
	p := &process{cmd: exec.Command(path, args...)}
	var inErr, outErr error
	p.in, inErr = p.cmd.StdinPipe()
	p.out, outErr = p.cmd.StdoutPipe()
	if err := errors.Join(inErr, outErr); err != nil {
		return nil, err
	}
	return p, p.cmd.Start()
}

// ask sends commands and returns all that the solver prints for them. After an error the process must be stopped.
func (p *process) ask(ctx context.Context, commands string, deadline time.Duration) (string, error) {
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	go func() {
		if p.exceeds(ctx, deadline) {
			cancel(fmt.Errorf("gave no answer in %v", deadline))
		}
	}()
	defer context.AfterFunc(ctx, func() { _ = p.out.Close() })() // ends the read below
	// A solver may print while we still write. A failed write shows as a reply that never ends.
	go func() { _, _ = io.WriteString(p.in, commands+"(echo \""+endMark+"\")\n") }()
	var reply strings.Builder
	lines := bufio.NewScanner(io.LimitReader(p.out, maxReply))
	lines.Buffer(nil, maxReply)
	for lines.Scan() {
		if strings.Trim(lines.Text(), "\" \r") == endMark {
			return strings.TrimSpace(reply.String()), nil
		}
		reply.WriteString(lines.Text() + "\n")
	}
	if ctx.Err() != nil {
		return "", context.Cause(ctx)
	}
	first, _, _ := strings.Cut(reply.String(), "\n")
	return "", errors.New(strings.TrimSpace(fmt.Sprintf("stopped %.200s", first)))
}

// exceeds waits until ctx ends, or the deadline has passed. A solver that is busy is held to it in processor time,
// so that a loaded machine gets the same answers.
func (p *process) exceeds(ctx context.Context, deadline time.Duration) bool {
	const polls = 8
	ticker := time.NewTicker(deadline / polls)
	defer ticker.Stop()
	var start time.Duration
	for poll := 1; ; poll++ {
		select {
		case <-ctx.Done():
			return false
		case <-ticker.C:
		}
		used, busy := p.usage()
		if poll == 1 { // most replies come sooner, and so pay nothing for this
			start = used - deadline/polls
		}
		if poll >= polls && (!busy || used-start >= deadline) {
			return true
		}
	}
}

// usage returns the processor time of the process, and whether it wants more; see proc_pid_stat(5). On a system
// without that file, it is never busy.
func (p *process) usage() (used time.Duration, busy bool) {
	const state, userTime, tick = 0, 11, 10 * time.Millisecond // fields are counted from the end of its name
	text, _ := os.ReadFile(fmt.Sprintf("/proc/%d/stat", p.cmd.Process.Pid))
	fields := strings.Fields(string(text[bytes.LastIndexByte(text, ')')+1:]))
	if len(fields) <= userTime+1 {
		return 0, false
	}
	user, _ := strconv.Atoi(fields[userTime])
	system, _ := strconv.Atoi(fields[userTime+1])
	return time.Duration(user+system) * tick, fields[state] == "R"
}

func (p *process) stop() {
	_ = p.cmd.Process.Kill() // it may have ended already
	_ = p.cmd.Wait()         // and its status says only that we killed it
}
