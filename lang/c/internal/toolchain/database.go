package toolchain

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"

	"transcheck/ir"
)

// A command is an entry of a compilation database: https://clang.llvm.org/docs/JSONCompilationDatabase.html.
type command struct {
	Directory string   `json:"directory"`
	File      string   `json:"file"`
	Arguments []string `json:"arguments"`
	Command   string   `json:"command"`
}

// readCommands returns the entries of a database, which may be named by its directory.
func readCommands(database string) ([]command, error) {
	database = databaseFile(database)
	source, err := ir.ReadSource(database)
	if err != nil {
		return nil, err
	}
	var commands []command
	if err := json.Unmarshal(source.Text, &commands); err != nil {
		if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
			return nil, source.Errorf(ir.Pos(syntax.Offset), "this is not JSON: %v", err)
		}
		return nil, source.Errorf(1, "expected a list of commands, each with a directory, a file, and arguments or a command")
	}
	for i := range commands {
		commands[i].Directory = resolve(filepath.Dir(database), commands[i].Directory)
	}
	return commands, nil
}

// Files returns the paths of the files that a database has commands for.
func Files(database string) (paths []string, err error) {
	commands, err := readCommands(database)
	for _, c := range commands {
		paths = append(paths, resolve(c.Directory, c.File))
	}
	return paths, err
}

// findCommand returns the first command of a database for a file or, if it has none, for another that is like it.
func findCommand(database, file, like string) (*command, error) {
	commands, err := readCommands(database)
	if err != nil {
		return nil, err
	}
	for _, name := range []string{file, like} {
		wanted, err := os.Stat(name)
		if err != nil {
			continue
		}
		for _, c := range commands {
			if info, err := os.Stat(resolve(c.Directory, c.File)); err == nil && os.SameFile(info, wanted) {
				return &c, nil
			}
		}
	}
	return nil, fmt.Errorf("%s has no command for %s", databaseFile(database), file)
}

// adopt takes the flags of a command. Its compiler is taken only by name, and only if that is a usual one on PATH,
// so that a database cannot choose a program to run.
func (t *Toolchain) adopt(c *command) (err error) {
	args := c.Arguments
	if len(args) == 0 {
		if args, err = splitCommand(c.Command); err != nil {
			return err
		}
	}
	for len(args) > 0 && slices.Contains([]string{"ccache", "sccache", "distcc"}, filepath.Base(args[0])) {
		args = args[1:]
	}
	if len(args) == 0 {
		return fmt.Errorf("the command for %s is empty", c.File)
	}
	if t.name == "" {
		if t.name, err = compilerLike(filepath.Base(args[0])); err != nil {
			return err
		}
	}
	return t.flags.read(args[1:], c.Directory)
}

// compilerLike returns the compiler on PATH that stands for a database's, or "" for the default.
func compilerLike(program string) (string, error) {
	parts := regexp.MustCompile(`^(?:(.+)-)?(cc|gcc|clang)(-[\d.]+)?$`).FindStringSubmatch(program)
	switch {
	case parts == nil:
		return "", fmt.Errorf("its compiler %s is neither gcc nor clang", program)
	case parts[1] != "" && !isOurTarget(parts[1]):
		return "", fmt.Errorf("its compiler %s is for another target than x86-64 Linux, which is all that is modelled", program)
	case runtime.GOOS != "linux" || runtime.GOARCH != "amd64":
		return "", nil
	}
	for _, name := range []string{parts[2] + parts[3], parts[2]} {
		if _, err := exec.LookPath(name); err == nil {
			return name, nil
		}
	}
	return "", nil
}

// splitCommand splits a command line at blanks, with a shell's quotes and backslashes and no expansion.
func splitCommand(line string) (args []string, err error) {
	var arg []byte
	var quote byte
	started := false
	for i := 0; i < len(line); i++ {
		switch c := line[i]; {
		case quote != 0 && c == quote:
			quote = 0
		case c == '\\' && i+1 < len(line) && (quote == 0 || quote == '"' && strings.IndexByte("\"\\$`", line[i+1]) >= 0):
			i++
			arg = append(arg, line[i])
		case quote != 0:
			arg = append(arg, c)
		case c == '"' || c == '\'':
			quote = c
		case c <= ' ':
			if started {
				args = append(args, string(arg))
			}
			arg, started = nil, false
			continue
		default:
			arg = append(arg, c)
		}
		started = true
	}
	if quote != 0 {
		return nil, fmt.Errorf("a quotation is not closed in the command `%s`", line)
	}
	if started {
		args = append(args, string(arg))
	}
	return args, nil
}

func databaseFile(path string) string {
	if info, err := os.Stat(path); err == nil && info.IsDir() {
		return filepath.Join(path, "compile_commands.json")
	}
	return path
}
