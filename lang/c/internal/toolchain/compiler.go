package toolchain

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"os/exec"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"sync"
	"time"

	"transcheck/ir"
	"transcheck/lang"
	"transcheck/lang/c/internal/cpp"
)

// Limits on one run of a compiler, and on the runs for names that are not among the usual questions.
const (
	compilerTimeout = 30 * time.Second
	maxQuestions    = 500
)

// A compiler is what is known of a C compiler under some flags.
type compiler struct {
	program     string // empty for the built-in one
	flags       []string
	macros      map[string]*cpp.Macro
	directories []string

	lock    sync.Mutex
	answers map[string]string // by question, such as __has_builtin(__builtin_expect)
}

// compilers holds a func() (*compiler, error) for each name with its flags, so that each is asked once.
var compilers sync.Map

// findCompiler returns the compiler of some name, or for an empty name the first on PATH that has our target.
func findCompiler(name string, flags []string) (*compiler, error) {
	find, _ := compilers.LoadOrStore(fmt.Sprintf("%q %q", name, flags), sync.OnceValues(func() (*compiler, error) {
		switch name {
		case lang.NoCompiler:
			return builtInCompiler(flags)
		case "":
			return defaultCompiler(flags)
		}
		return askCompiler(name, flags)
	}))
	return find.(func() (*compiler, error))()
}

func defaultCompiler(flags []string) (*compiler, error) {
	if runtime.GOOS == "linux" && runtime.GOARCH == "amd64" {
		for _, name := range []string{"cc", "gcc", "clang"} {
			if _, err := exec.LookPath(name); err == nil {
				return askCompiler(name, flags)
			}
		}
	}
	return findCompiler(lang.NoCompiler, flags)
}

// askCompiler runs a compiler for its macros, its search path and its answers to the usual questions.
func askCompiler(program string, flags []string) (*compiler, error) {
	c := &compiler{program: program, flags: flags, answers: map[string]string{}}
	var probe strings.Builder
	for _, operator := range cpp.Operators {
		fmt.Fprintf(&probe, "#ifdef %s\n#define %s%[1]s 1\n#endif\n", operator, cpp.OperatorMark)
	}
	questions := usualQuestions()
	for i, question := range questions {
		operator, _, _ := strings.Cut(question, "(")
		fmt.Fprintf(&probe, "#ifdef %s\n#if %s == %s\n#define __answer_%d %[3]s\n#elif %[2]s\n#define __answer_%[4]d 1\n#endif\n#endif\n",
			operator, question, dateOfDeprecated, i)
	}
	definitions, report, err := c.run(probe.String(), "-dM", "-v")
	if err != nil {
		return nil, err
	}
	if err := c.define(definitions); err != nil {
		return nil, err
	}
	for i, question := range questions {
		c.answers[question] = "0"
		if answer := c.macros[fmt.Sprint("__answer_", i)]; answer != nil {
			c.answers[question] = answer.Body[0].Text
		}
	}
	_, list, _ := strings.Cut(report, "#include <...> search starts here:\n")
	list, _, _ = strings.Cut(list, "End of search list.")
	for directory := range strings.Lines(list) {
		c.directories = append(c.directories, strings.TrimSpace(directory))
	}
	return c, c.checkTarget()
}

// run preprocesses a text of our own.
func (c *compiler) run(input string, flags ...string) (output, report string, err error) {
	ctx, cancel := context.WithTimeout(context.Background(), compilerTimeout)
	defer cancel()
	command := exec.CommandContext(ctx, c.program, slices.Concat(c.flags, flags, []string{"-E", "-xc", "-"})...)
	command.Env = append(os.Environ(), "LC_ALL=C")
	command.Stdin = strings.NewReader(input)
	command.WaitDelay = time.Second
	var stderr bytes.Buffer
	command.Stderr = &stderr
	stdout, err := command.Output()
	if err != nil {
		cause := err.Error()
		if line := regexp.MustCompile(`error: .*`).Find(stderr.Bytes()); line != nil {
			cause = string(line)
		}
		return "", "", fmt.Errorf("cannot ask the C compiler %s for its macros and headers: %s", c.program, cause)
	}
	return string(stdout), stderr.String(), nil
}

// define reads the predefined macros, and adds those by which we read the compiler's extensions.
func (c *compiler) define(definitions string) (err error) {
	text := append([]byte(definitions), builtInHeader("internal/extensions.h").Text...)
	c.macros, err = cpp.Definitions(&ir.Source{Name: "<predefined>", Text: text})
	return err
}

// target lists the macros that tell x86-64 Linux with its usual types, each with its value or, if it must not be
// defined, none.
var target = [][2]string{
	{"__x86_64__", "1"}, {"__linux__", "1"}, {"__SIZEOF_POINTER__", "8"}, {"__SIZEOF_LONG__", "8"},
	{"__SIZEOF_WCHAR_T__", "4"}, {"__LDBL_MANT_DIG__", "64"}, {"__CHAR_UNSIGNED__", ""}, {"__FAST_MATH__", ""},
}

func (c *compiler) checkTarget() error {
	for _, want := range target {
		value, shown := "", "not defined"
		if m := c.macros[want[0]]; m != nil && len(m.Body) > 0 {
			value, shown = m.Body[0].Text, m.Body[0].Text
		}
		if value != want[1] {
			return fmt.Errorf("the C compiler %s does not compile for x86-64 Linux with its usual types, "+
				"which is all that is modelled: %s is %s", c.program, want[0], shown)
		}
	}
	return nil
}

// fuses reports whether the target can multiply and add with one rounding.
func (c *compiler) fuses() bool {
	return c.macros["__FMA__"] != nil || c.macros["__FMA4__"] != nil || c.macros["__AVX512F__"] != nil
}

func (c *compiler) has(operator, name string) (string, error) {
	c.lock.Lock()
	defer c.lock.Unlock()
	question := operator + "(" + name + ")"
	if answer, ok := c.answers[question]; ok {
		return answer, nil
	}
	if answer, ok := c.answers[operator+"(__"+name+"__)"]; ok && operator == "__has_attribute" {
		return answer, nil
	}
	switch {
	case c.program == "":
		return "", fmt.Errorf("only a C compiler can tell the value of %s", question)
	case !regexp.MustCompile(`^(\w+(::\w+)?|"[-\w+=#]+")$`).MatchString(name):
		return "", fmt.Errorf("%s needs a name", operator)
	case len(c.answers) > len(usualQuestions())+maxQuestions:
		return "", fmt.Errorf("the compiler is asked about more than %d names", maxQuestions)
	}
	output, _, err := c.run(question+"\n", "-P")
	if err != nil {
		return "", err
	}
	c.answers[question] = strings.TrimSpace(output)
	return c.answers[question], nil
}
