package grade

import (
	"fmt"
	"slices"
	"strings"

	"transcheck/ir"
	"transcheck/ir/text"
	"transcheck/trans"
)

// read takes a bare formula over the task's metavariables, or a file of macros. It returns each way in which the
// answer may be meant: several only if neither names nor kinds tell which parameter is which.
func (j *formulaJudge) read(file *answer) (readings []*trans.Query, err error) {
	if macro, isFile := j.macroIn(file.Source); isFile {
		readings, err = j.readMacro(file, macro)
	} else {
		readings, err = j.readBare(file)
	}
	if err != nil {
		return nil, err
	}
	return readings, j.task.checkAnalyses(readings[0].Formula)
}

func (j *formulaJudge) readBare(file *answer) ([]*trans.Query, error) {
	rules, err := j.task.parse(&ir.Source{Name: file.Name}, file)
	if err != nil {
		return nil, err
	}
	q, err := trans.Library().Query(file.Source, j.task.For, rules.File)
	if err != nil {
		return nil, err
	}
	if len(q.Names) > 0 {
		return nil, file.Errorf(q.Names[0].Pos, "`%s` is not declared; the task's metavariables are `%s`", q.Names[0].Name, j.task.For)
	}
	return []*trans.Query{{Query: q}}, nil
}

// readMacro applies a macro to the task's metavariables in each order, and keeps the uses that fit its parameters best.
func (j *formulaJudge) readMacro(file *answer, macro string) (best []*trans.Query, err error) {
	rules, err := j.task.parse(file.Source, file)
	if err != nil {
		return nil, err
	}
	declared, err := trans.ParseQuery("true", j.task.For, nil)
	if err != nil {
		return nil, fmt.Errorf("`for`: %s", err.Error())
	}
	var names []string
	for _, meta := range declared.Declared {
		names = append(names, meta.Name)
	}
	bestFit := -1
	for _, order := range ordersOf(names) {
		use := macro
		if len(order) > 0 {
			use += "(" + strings.Join(order, ", ") + ")"
		}
		q, err := trans.ParseQuery(use, j.task.For, rules)
		if err != nil {
			continue
		}
		if fit := fitOf(q); fit > bestFit {
			best, bestFit = []*trans.Query{q}, fit
		} else if fit == bestFit {
			best = append(best, q)
		}
	}
	if best == nil {
		return nil, file.Errorf(1, "the answer must be a formula, or a macro such as `let %s(%s) = …`", j.task.Name, j.task.For)
	}
	return best, nil
}

// ordersOf returns the permutations of a few names, the given order first. Of many names it returns only that.
func ordersOf(names []string) (orders [][]string) {
	const most = 5
	if len(names) <= 1 || len(names) > most {
		return [][]string{names}
	}
	for i, first := range names {
		for _, rest := range ordersOf(slices.Concat(names[:i], names[i+1:])) {
			orders = append(orders, append([]string{first}, rest...))
		}
	}
	return orders
}

// fitOf says how well the arguments in the use of a macro fit its parameters: first by their kinds, then by their names.
func fitOf(q *trans.Query) (fit int) {
	use := q.Formula
	if use.Macro == nil {
		return 0
	}
	for i, param := range use.Macro.Params {
		argument := use.Terms[i].Var
		if argument.Meta == param.Meta {
			fit += len(use.Terms) + 1
		}
		if argument.Name == param.Name {
			fit++
		}
	}
	return fit
}

// macroIn reports whether a text is a file of items, and names its answer: the macro with the task's name, or else
// the last that no other uses.
func (j *formulaJudge) macroIn(source *ir.Source) (macro string, isFile bool) {
	var macros []string
	p, mentions := text.NewParser(source), map[string]int{}
	_ = p.Try(func() { // loading the text reports its faults
		for p.Next(); p.Tok.Kind != text.TokEOF; p.Next() {
			mentions[p.Tok.Text]++
			if p.Tok.First && slices.Contains([]string{"let", "import", "rule", "strategy"}, p.Tok.Text) {
				isFile = true
				if p.Is("let") {
					macros = append(macros, p.Peek().Text)
				}
			}
		}
	})
	if len(macros) == 0 || slices.Contains(macros, j.task.Name) {
		return j.task.Name, isFile
	}
	for _, name := range slices.Backward(macros) {
		if mentions[name] == 1 {
			return name, true
		}
	}
	return macros[len(macros)-1], true
}
