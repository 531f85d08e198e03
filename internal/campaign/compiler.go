package campaign

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"transcheck/internal/parallel"
)

// A Compiler is a C compiler under test.
type Compiler struct {
	Command  []string      // the program and its flags. No shell sees them
	Deadline time.Duration // for compiling one test, and again for running it
}

// A Failure is a test that a compiler gets wrong.
type Failure struct {
	Test *Test  `json:"test"`
	What string `json:"what"`
}

// Judge compiles and runs each test. It is an error if the compiler cannot build a program that does nothing.
func (c Compiler) Judge(ctx context.Context, tests []*Test) ([]Failure, error) {
	if len(c.Command) == 0 {
		return nil, errors.New("the compiler's command is empty")
	}
	what, err := c.try(ctx, []byte("#include <stdio.h>\nint main(void) { return puts(\"ok\") < 0; }\n"))
	if what != "" {
		err = fmt.Errorf("cannot use `%s`: even a trivial program %s", strings.Join(c.Command, " "), what)
	}
	if err != nil {
		return nil, err
	}
	failures := make([]Failure, len(tests))
	err = parallel.For(len(tests), func(i int) error {
		source, err := tests[i].C()
		if err != nil {
			return err
		}
		failures[i].Test = tests[i]
		failures[i].What, err = c.try(ctx, source)
		return err
	})
	return slices.DeleteFunc(failures, func(f Failure) bool { return f.What == "" }), err
}

// try returns what is wrong with the compiler's translation of a self-checking program, if anything.
func (c Compiler) try(ctx context.Context, source []byte) (what string, err error) {
	dir, err := os.MkdirTemp("", "transcheck-gen-")
	if err != nil {
		return "", err
	}
	defer func() { err = cmp.Or(err, ctx.Err(), os.RemoveAll(dir)) }()
	path, program := filepath.Join(dir, "test.c"), filepath.Join(dir, "test")
	if err := os.WriteFile(path, source, 0o600); err != nil {
		return "", err
	}
	// A fused multiply-add rounds once where the language rounds twice. The user's own flags come later, and win.
	args := slices.Concat(c.Command[:1], []string{"-ffp-contract=off"}, c.Command[1:], []string{path, "-o", program, "-lm"})
	if said, err := c.run(ctx, args); err != nil {
		return strings.ReplaceAll("does not compile: "+cmp.Or(said, err.Error()), dir+string(filepath.Separator), ""), nil
	}
	switch said, err := c.run(ctx, []string{program}); {
	case err != nil:
		return "goes wrong: " + cmp.Or(said, err.Error()), nil
	case said != "ok":
		return fmt.Sprintf("prints %q", said), nil
	}
	return "", nil
}

// run returns the first line that a command prints.
func (c Compiler) run(ctx context.Context, args []string) (string, error) {
	ctx, cancel := context.WithTimeout(ctx, c.Deadline)
	defer cancel()
	cmd, output := exec.CommandContext(ctx, args[0], args[1:]...), &head{}
	cmd.Stdout, cmd.Stderr = output, output
	cmd.WaitDelay = time.Second
	cmd.Env = append([]string{"ASAN_OPTIONS=detect_leaks=0"}, os.Environ()...) // tests do not free all that they make
	err := cmd.Run()
	if ctx.Err() != nil {
		return "", fmt.Errorf("no end after %v", c.Deadline)
	}
	line, _, _ := strings.Cut(string(*output), "\n")
	return line, err
}

// A head keeps the start of what is written to it.
type head []byte

func (h *head) Write(p []byte) (int, error) {
	const room = 300
	*h = append(*h, p[:min(len(p), room-len(*h))]...)
	return len(p), nil
}
