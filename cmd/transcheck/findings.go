package main

import (
	"bufio"
	"cmp"
	"errors"
	"fmt"
	"strconv"

	"transcheck"
	"transcheck/dataflow"
	"transcheck/depend"
	"transcheck/ir"
	"transcheck/trans"
)

// What apply, match and check share: their flags, and how they print matches and refusals.

type ruleArgs struct {
	Rules   string            `arg:"" predictor:"rules" help:"A .trans file, or the name of a standard rule or strategy."`
	Prog    string            `arg:"" help:"The program, or - for standard input."`
	Rule    string            `predictor:"rule" placeholder:"NAME" help:"Use this rule or strategy, and not the file's main one."`
	At      lineNumber        `placeholder:"LINE" help:"Take only matches that start on this line."`
	Set     map[string]string `mapsep:"none" placeholder:"NAME=VALUE" help:"Fix a metavariable."`
	Machine string            `placeholder:"FILE" help:"Choose what pays for the cache and the vectors that this TOML file describes."`
	budgetFlag
}

// read loads the rules and the program, and gives the options that the flags stand for.
func (a *ruleArgs) read(s *session, flags *programFlags) (rules *trans.Rules, file *transcheck.File, options trans.Options, err error) {
	options = trans.Options{Rule: a.Rule, At: int(a.At), Set: a.Set, Budget: a.steps()}
	if rules, err = trans.Load(a.Rules); err != nil {
		return nil, nil, options, err
	}
	if file, err = flags.load(s, a.Prog); err != nil || a.Machine == "" {
		return rules, file, options, err
	}
	source, err := ir.ReadSource(a.Machine)
	if err == nil {
		options.Machine, err = trans.ParseMachine(source)
	}
	return rules, file, options, err
}

// title names a picture.
func (a *ruleArgs) title(command string) string {
	return command + " " + cmp.Or(a.Rule, a.Rules) + " " + a.Prog
}

// A lineNumber is zero only if none was given.
type lineNumber int32

// UnmarshalText refuses line 0, which would mean every line.
func (n *lineNumber) UnmarshalText(text []byte) error {
	line, err := strconv.ParseInt(string(text), 10, 32)
	if err != nil || line < 1 {
		return errors.New("expected a line number, from 1")
	}
	*n = lineNumber(line)
	return nil
}

type budgetFlag struct {
	Budget uint64 `placeholder:"STEPS" help:"Give up on a function after so many steps. By default, the limit grows with its size."`
}

func (f *budgetFlag) steps() int64 { return int64(min(f.Budget, 1<<60)) }

type countFlag struct {
	Count bool `help:"Print only the number of matches."`
}

// stopped reports the error that ended the work. One that only says that it could not decide is neither a yes nor a no.
func (f *jsonFlag) stopped(s *session, reason error) error {
	switch {
	case errors.Is(reason, trans.ErrUndecided), errors.Is(reason, errMemory):
	case errors.Is(reason, depend.ErrBudget), errors.Is(reason, dataflow.ErrBudget):
		reason = fmt.Errorf("%w; --budget raises it", reason)
	default:
		return reason
	}
	s.notef("%s %v", s.colour.bad("undecided:"), reason)
	if f.JSON {
		if err := s.printJSON(map[string]string{"undecided": reason.Error()}); err != nil {
			return err
		}
	}
	return exitUndecided
}

// printCount prints the result of --count.
func (f *jsonFlag) printCount(s *session, count int) error {
	if f.JSON {
		return s.printJSON(map[string]int{"count": count})
	}
	s.printf("%d\n", count)
	return nil
}

// statusOf gives the exit status of match or check.
func statusOf(result *trans.Result) status {
	if result.Count == 0 {
		return exitNo
	}
	return exitOK
}

// printMatches prints `file:line: rule: statement  {bindings}` for each match.
func printMatches(w *bufio.Writer, program *ir.Program, matches []trans.Match) {
	var line []byte
	for i := range matches {
		m := &matches[i]
		line = appendPlace(line[:0], program, m.Node)
		if m.Rule != "" {
			line = append(append(line, m.Rule...), ": "...)
		}
		line = m.Was.Append(line)
		bare, separator := len(line), "  {"
		for name, text := range m.All() {
			line = append(append(append(append(line, separator...), name...), " = "...), text...)
			separator = ", "
		}
		if len(line) > bare {
			line = append(line, '}')
		}
		line = append(line, '\n')
		w.Write(line)
	}
}

func appendPlace(b []byte, program *ir.Program, n *ir.Node) []byte {
	b = append(append(b, program.Source.Name...), ':')
	return append(strconv.AppendInt(b, int64(n.Line), 10), ": "...)
}

// noting calls write with a buffer for standard error.
func (s *session) noting(write func(*bufio.Writer)) {
	_ = s.out.Flush() // the writer keeps the error
	w := bufio.NewWriter(s.stderr)
	write(w)
	_ = w.Flush() // there is nowhere left to report it
}

func (s *session) noteMatches(program *ir.Program, matches []trans.Match) {
	s.noting(func(w *bufio.Writer) { printMatches(w, program, matches) })
}

func (s *session) noteRefusals(program *ir.Program, result *trans.Result) {
	s.noting(func(w *bufio.Writer) {
		for _, r := range askedFirst(result.Refusals) {
			lines := r.Lines()
			w.WriteString(s.colour.bold(string(appendPlace(nil, program, r.Node))+lines[0]) + "\n")
			for _, detail := range lines[1:] {
				w.WriteString("  " + detail + "\n")
			}
		}
	})
	if more := result.Refused - len(result.Refusals); more > 0 {
		s.notef("… and %d more refused; --explain=-1 explains them all", more)
	}
	for _, sought := range result.Sought {
		s.notef("%s", sought)
	}
	if result.Unexplained > 0 && result.Count == 0 {
		s.notef("%d rules made no rewrite; --rule NAME says why for one, and --explain=-1 for all", result.Unexplained)
	}
}

// askedFirst returns the refusals, with those last that are beside the point.
func askedFirst(refusals []trans.Refusal) []*trans.Refusal {
	var asked, asides []*trans.Refusal
	for i := range refusals {
		if r := &refusals[i]; r.IsAside {
			asides = append(asides, r)
		} else {
			asked = append(asked, r)
		}
	}
	return append(asked, asides...)
}
