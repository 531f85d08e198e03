package refute

import (
	"slices"

	"transcheck/trans/syntax"
)

// Subjects returns the rules that a file stands or falls by, and says which its main strategy runs under `all`. They are
// its own, and those that the strategy takes from elsewhere. A standard one is left out if the file has rules of its
// own, unless it runs under `all`.
func Subjects(file *syntax.File) (rules []*syntax.Rule, atOnce map[*syntax.Rule]bool) {
	rules, atOnce = slices.Clone(file.Rules), map[*syntax.Rule]bool{}
	if main, err := file.Main(); err == nil { // a file of analyses has none
		eachUse(main, map[*syntax.Strategy]bool{}, func(use *syntax.Strategy) {
			atOnce[use.Rule] = atOnce[use.Rule] || use.Op == syntax.All
			isPlain := use.Rule.Standard && use.Op != syntax.All && len(file.Rules) > 0
			if !isPlain && !slices.Contains(rules, use.Rule) {
				rules = append(rules, use.Rule)
			}
		})
	}
	return rules, atOnce
}

func eachUse(s *syntax.Strategy, seen map[*syntax.Strategy]bool, visit func(*syntax.Strategy)) {
	if seen[s] {
		return
	}
	seen[s] = true
	if s.Rule != nil {
		visit(s)
	}
	for _, arg := range s.Args {
		eachUse(arg, seen, visit)
	}
}
