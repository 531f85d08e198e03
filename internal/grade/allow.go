package grade

import (
	"slices"

	"transcheck/ir"
	"transcheck/trans"
	"transcheck/trans/syntax"
)

// analyses are the predicates that run a whole dataflow analysis. They could do a student's work, so they need to be
// allowed as standard macros do.
var analyses = []string{"value", "needed", "may_point"}

func (t *Task) allows(name string) bool { return slices.Contains(t.allowed, name) }

// parse loads a .trans file that may reach only its own folder, and the standard names that t allows.
func (t *Task) parse(source *ir.Source, file *answer) (*trans.Rules, error) {
	return trans.Parse(source, syntax.Options{FS: file.folder, Allowed: t.allows})
}

// checkAnalyses refuses a formula that asks an analysis which t does not allow. A standard macro may.
func (t *Task) checkAnalyses(f *syntax.Formula) error {
	if f == nil || f.Macro != nil && f.Macro.Standard {
		return nil
	}
	if f.Macro == nil && slices.Contains(analyses, f.Name) && !t.allows(f.Name) {
		return f.Errorf("the standard `%s` may not be used here", f.Name)
	}
	parts := append(slices.Clip(f.Args), f.Body)
	if f.Dep != nil {
		parts = append(parts, f.Dep.From, f.Dep.To)
	}
	for _, part := range parts {
		if err := t.checkAnalyses(part); err != nil {
			return err
		}
	}
	return nil
}

// checkStrategy is checkAnalyses for each formula that a strategy may ask.
func (t *Task) checkStrategy(main *syntax.Strategy) error {
	var formulas []*syntax.Formula
	for _, s := range partsOf(main) {
		formulas = append(formulas, s.Where)
		if s.Rule != nil && !s.Rule.Standard {
			for _, c := range s.Rule.Cases {
				formulas = append(formulas, c.If, c.Choose)
			}
		}
	}
	return t.checkAnalyses(&syntax.Formula{Args: formulas})
}

// partsOf returns a strategy and all that it is made of, each once.
func partsOf(main *syntax.Strategy) []*syntax.Strategy {
	parts, seen := []*syntax.Strategy{main}, map[*syntax.Strategy]bool{main: true}
	for i := 0; i < len(parts); i++ {
		for _, arg := range parts[i].Args {
			if !seen[arg] {
				seen[arg] = true
				parts = append(parts, arg)
			}
		}
	}
	return parts
}

// rulesOf returns the rules that a strategy may run, each once.
func rulesOf(main *syntax.Strategy) (rules []*syntax.Rule) {
	for _, s := range partsOf(main) {
		if s.Rule != nil && !slices.Contains(rules, s.Rule) {
			rules = append(rules, s.Rule)
		}
	}
	return rules
}
