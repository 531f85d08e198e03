package main

import (
	"os"
	"slices"

	"github.com/posener/complete"
	"github.com/willabides/kongplete"

	"transcheck/trans/syntax"
)

type completionCmd struct {
	Shell string `arg:"" enum:"bash,zsh,fish" help:"One of ${enum}."`
}

func (*completionCmd) Help() string {
	return `Completes commands, flags, standard rules and files. Put one of these in your shell's start-up file:

	eval "$(transcheck completion bash)"
	eval "$(transcheck completion zsh)"
	transcheck completion fish | source`
}

// Each script has the shell run transcheck with the line so far in COMP_LINE, and fall back on file names.
const (
	bashCompletion = "complete -o default -C transcheck transcheck\n"
	zshCompletion  = "(( $+functions[compdef] )) || { autoload -U compinit && compinit -i }\n" +
		"autoload -U +X bashcompinit && bashcompinit\n" + bashCompletion
	fishCompletion = "complete -c transcheck -a '(env COMP_LINE=(commandline -cp) transcheck)'\n"
)

func (c *completionCmd) Run(s *session) error {
	s.out.WriteString(map[string]string{"bash": bashCompletion, "zsh": zshCompletion, "fish": fishCompletion}[c.Shell])
	return nil
}

func isCompleting() bool { return os.Getenv("COMP_LINE") != "" }

// completeLine prints the words that may come next in COMP_LINE.
func completeLine(s *session) error {
	parser, err := newParser(s, commands)
	if err != nil {
		return err
	}
	items, err := standardItems()
	if err != nil {
		return err
	}
	all := complete.PredictSet(itemNames(items)...)
	isFormula := func(it syntax.Item) bool { return it.Keyword == "let" || it.Keyword == "predicate" }
	runnable := complete.PredictSet(itemNames(slices.DeleteFunc(items, isFormula))...)
	kongplete.Complete(parser, kongplete.WithPredictors(map[string]complete.Predictor{
		"standard": all,
		"rule":     runnable,
		"rules":    complete.PredictOr(runnable, complete.PredictFiles("*.trans")),
	}))
	return nil
}
