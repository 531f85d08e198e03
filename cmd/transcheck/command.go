package main

import (
	"errors"
	"fmt"
	"runtime/debug"
	"slices"
	"strings"

	"github.com/alecthomas/kong"

	"transcheck"
)

// The headings in the list of commands.
const (
	groupRules    = "Rules and formulas:"
	groupPrograms = "Programs:"
	groupTrust    = "Correctness:"
	groupOther    = "Other:"
)

type command struct {
	group, name, summary string
	// flags points to a struct with kong's tags and two methods: `Run(*session) error`, and `Help() string`, which
	// gives a paragraph and examples.
	flags any
}

// commands is the table of commands, in the order in which the help lists them.
var commands = []command{
	{groupRules, "apply", "Rewrite a program with rules, and verify the result.", &applyCmd{}},
	{groupRules, "check", "List the nodes where a formula holds.", &checkCmd{}},
	{groupRules, "match", "List where rules hold, and why they do not elsewhere.", &matchCmd{}},
	{groupRules, "rules", "List the standard library, or print the source of a part of it.", &rulesCmd{}},
	{groupPrograms, "analyze", "Show a dataflow analysis's facts at each node.", &analyzeCmd{}},
	{groupPrograms, "deps", "List loops, induction variables and dependences.", &depsCmd{}},
	{groupPrograms, "fmt", "Format programs, or convert one to another language.", &fmtCmd{}},
	{groupPrograms, "run", "Interpret a program.", &runCmd{}},
	{groupTrust, "equiv", "Decide whether one program is correct for another.", &equivCmd{}},
	{groupTrust, "gen", "Write tests aimed at a compiler's version of a rule.", &genCmd{}},
	{groupTrust, "prove", "Decide whether each rule is sound on every program.", &proveCmd{}},
	{groupOther, "completion", "Print the script that sets up shell completion.", &completionCmd{}},
	{groupOther, "grade", "Grade coursework: formulas, rules and optimised programs.", &gradeCmd{}},
	{groupOther, "port", "Translate x86-64 assembly to portable C.", &portCmd{}},
}

const description = `Model-check compiler optimisations that are written as rules, apply them, and verify the result.

Examples:

	transcheck apply examples/reverse.trans examples/prog.ir
	transcheck match interchange kernel.c
	transcheck check 'EF use(x)' prog.ir --draw live.svg

Exit status: 0 yes or done, 1 no, 2 bad input or usage, 3 undecided.`

// newParser builds kong's model of some commands.
func newParser(s *session, offered []command) (*kong.Kong, error) {
	var root struct {
		Version versionFlag `help:"Print the version."`
	}
	options := []kong.Option{
		kong.Name("transcheck"), kong.Description(description), kong.Bind(s),
		kong.ConfigureHelp(kong.HelpOptions{Compact: true, NoExpandSubcommands: true, WrapUpperBound: 100}),
		kong.Vars{"languages": strings.Join(transcheck.LanguageNames(), ", ")},
	}
	for _, c := range offered {
		options = append(options, kong.DynamicCommand(c.name, c.summary, c.group, c.flags))
	}
	return kong.New(&root, options...)
}

// offeredFor returns the commands that kong must know of to read args. Modelling them all would take longer than
// most runs do.
func offeredFor(args []string) []command {
	if at := slices.IndexFunc(commands, func(c command) bool { return len(args) > 0 && c.name == args[0] }); at >= 0 {
		return commands[at : at+1]
	}
	return commands
}

// dispatch runs the command that args name.
func dispatch(s *session, args []string) error {
	if isCompleting() {
		return completeLine(s)
	}
	if len(args) == 0 || args[0] == "help" {
		args = append(slices.Clone(args[min(1, len(args)):]), "--help")
	}
	if args[0] == "run" {
		args = markNegatives(args)
	}
	parser, err := newParser(s, offeredFor(args))
	if err != nil {
		return err
	}
	parsed, err := parser.Parse(args)
	if usage, ok := errors.AsType[*kong.ParseError](err); ok && usage.Context != nil {
		name := "transcheck"
		if selected := usage.Context.Selected(); selected != nil {
			name = selected.FullPath()
		}
		return fmt.Errorf("%w\nRun `%s --help` for usage", err, name)
	}
	if err != nil {
		return err
	}
	return parsed.Run()
}

type versionFlag bool

// BeforeReset is kong's hook for a flag that acts at once.
func (versionFlag) BeforeReset(app *kong.Kong) error {
	version := "(unknown)"
	if info, ok := debug.ReadBuildInfo(); ok {
		version = info.Main.Version
	}
	_, err := fmt.Fprintln(app.Stdout, "transcheck", version)
	app.Exit(0)
	return err
}
