package main

import (
	"fmt"
	"slices"
	"strings"

	"transcheck/ir"
	"transcheck/prove"
	"transcheck/trans"
	"transcheck/trans/syntax"
)

type rulesCmd struct {
	Name string `arg:"" optional:"" predictor:"standard" help:"A standard strategy, rule, macro or predicate."`
	jsonFlag
}

func (*rulesCmd) Help() string {
	return `Every standard name is in scope in your own files and formulas. To change one, copy its source into a file:
there, your version hides the standard one.

Examples:

	transcheck rules
	transcheck rules live
	transcheck rules reverse > my.trans`
}

func (c *rulesCmd) Run(s *session) error {
	all, err := standardItems()
	if err != nil {
		return err
	}
	items := slices.DeleteFunc(slices.Clone(all), func(it syntax.Item) bool { return c.Name != "" && it.Name != c.Name })
	if len(items) == 0 {
		return fmt.Errorf("the standard library has no `%s`%s", c.Name, ir.DidYouMean(c.Name, itemNames(all)))
	}
	if c.Name != "" && !c.JSON {
		for _, it := range items {
			s.printf("%s\n", strings.TrimRight(it.Text, "\n"))
		}
		return nil
	}
	listed, err := describeItems(items)
	if err != nil {
		return err
	}
	if c.JSON {
		return s.printJSON(map[string]any{"items": listed})
	}
	printItems(s, listed)
	return nil
}

// standardItems returns the items of the standard library, and one for each built-in predicate.
func standardItems() ([]syntax.Item, error) {
	items, err := trans.Library().Items()
	for _, s := range trans.Summaries() {
		text := fmt.Sprintf("# %s\n# %s is a built-in predicate: see %s\n", s.Meaning, s.Usage, s.Page)
		items = append(items, syntax.Item{Keyword: "predicate", Name: s.Name(), Doc: s.Meaning, Text: text})
	}
	return items, err
}

type listedItem struct {
	Kind    string `json:"kind"`
	Name    string `json:"name"`
	Verdict string `json:"verdict,omitempty"` // that `prove` gives a rule
	Doc     string `json:"doc"`
	Source  string `json:"source"`
}

func describeItems(items []syntax.Item) ([]listedItem, error) {
	library, err := trans.Library().Check()
	if err != nil {
		return nil, err
	}
	verdicts := map[string]string{}
	for _, rule := range library.Rules {
		verdicts[rule.Name] = prove.Standing(rule).String()
	}
	listed := make([]listedItem, len(items))
	for i, it := range items {
		listed[i] = listedItem{Kind: it.Keyword, Name: it.Name, Doc: it.Doc, Source: it.Text}
		if it.Keyword == "rule" {
			listed[i].Verdict = verdicts[it.Name]
		}
	}
	return listed, nil
}

func printItems(s *session, items []listedItem) {
	width := 0
	for _, it := range items {
		width = max(width, len(it.Name))
	}
	for _, section := range []struct{ kind, heading string }{
		{"strategy", "Strategies"}, {"rule", "\nRules, each with the verdict of `transcheck prove`"}, {"let", "\nMacros"},
		{"predicate", "\nPredicates"},
	} {
		s.printf("%s:\n", section.heading)
		for _, it := range items {
			if it.Kind == section.kind {
				about := strings.TrimSpace(it.Verdict + "  " + strings.SplitAfter(it.Doc, ". ")[0])
				s.printf("  %s\n", strings.TrimSpace(fmt.Sprintf("%-*s  %s", width, it.Name, about)))
			}
		}
	}
}

func itemNames(items []syntax.Item) (names []string) {
	for _, it := range items {
		names = append(names, it.Name)
	}
	return names
}
