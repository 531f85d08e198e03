package main

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"text/tabwriter"

	"transcheck/depend"
)

func printDeps(s *session, reports []*depend.Report) error {
	for k, r := range reports {
		if k > 0 {
			s.printf("\n")
		}
		if len(r.Loops)+len(r.Dependences) == 0 {
			s.printf("%s: no loops and no dependences\n", s.colour.bold(r.Func.Name))
			continue
		}
		s.printf("%s:\n", s.colour.bold(r.Func.Name))
		table := tabwriter.NewWriter(s.out, 0, 0, 2, ' ', 0)
		printLoops(table, r)
		printDependences(table, r)
		if err := table.Flush(); err != nil {
			return err
		}
	}
	return nil
}

func printLoops(table *tabwriter.Writer, r *depend.Report) {
	if len(r.Loops) == 0 {
		return
	}
	fmt.Fprintln(table, "  loop\tline\tinduction\tverdict\treason")
	for _, l := range r.Loops {
		var steps []string
		for _, v := range l.Inductions {
			switch {
			case v.Step != 0:
				steps = append(steps, fmt.Sprintf("%s %+d", v.Var.ShownName(), v.Step))
			case v.By != nil:
				steps = append(steps, fmt.Sprintf("%s +(%s)", v.Var.ShownName(), r.Spell(v.By)))
			}
		}
		fmt.Fprintf(table, "%s%s\t%d\t%s\t%s\t%s\n", indent(l), loopName(l), l.Head.Line, strings.Join(steps, ", "), l.Verdict, l.Reason)
	}
	for _, band := range r.Bands {
		var names []string
		for _, l := range band.Loops {
			names = append(names, loopName(l))
		}
		text := strings.Join(names, ", ")
		if len(band.Overlaps) > 0 {
			text += ", if " + noOverlap(band.Overlaps)
		}
		fmt.Fprintf(table, "  permutable from line %d: %s\n", band.Loops[0].Head.Line, text)
	}
	fmt.Fprintln(table)
}

// printVerdicts prints one row for each loop.
func printVerdicts(s *session, reports []*depend.Report) error {
	if !slices.ContainsFunc(reports, func(r *depend.Report) bool { return len(r.Loops) > 0 }) {
		s.printf("no loops\n")
		return nil
	}
	table := tabwriter.NewWriter(s.out, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "function\tline\tloop\tverdict\treason")
	for _, r := range reports {
		for _, l := range r.Loops {
			fmt.Fprintf(table, "%s\t%d\t%s%s\t%s\t%s\n", r.Func.ShownName(), l.Head.Line, indent(l)[2:], loopName(l), l.Verdict, l.Reason)
		}
	}
	return table.Flush()
}

func indent(l *depend.LoopReport) string { return strings.Repeat("  ", min(l.Depth, 12)) }

func loopName(l *depend.LoopReport) string {
	if l.Name() == nil {
		return "(no index)"
	}
	return l.Name().ShownName()
}

func printDependences(table *tabwriter.Writer, r *depend.Report) {
	if len(r.Dependences) == 0 {
		fmt.Fprintln(table, "  no dependences")
	} else {
		fmt.Fprintln(table, "  kind\tfrom\t\tto\t\tdirection\tdistance\tfor example")
	}
	var remarks []string
	numbers := map[string]int{}
	var kinds []string
	for k, d := range r.Dependences {
		kinds = append(kinds, d.Kind.String())
		if k+1 < len(r.Dependences) && shareARow(d, r.Dependences[k+1]) {
			continue
		}
		example := witnessText(d.Witness())
		if remark := d.Remark(); !d.Exact || d.Reduction {
			if numbers[remark] == 0 {
				remarks = append(remarks, remark)
				numbers[remark] = len(remarks)
			}
			example = strings.TrimSpace(example + " [" + strconv.Itoa(numbers[remark]) + "]")
		}
		from, to := d.Names()
		fmt.Fprintf(table, "  %s\t%s\t%s\t%s\t%s\t%s\t%s\t%s\n",
			strings.Join(kinds, ", "), d.From.Name(), from, d.To.Name(), to, d.DirectionText(), d.DistanceText(), example)
		kinds = kinds[:0]
	}
	for k, remark := range remarks {
		fmt.Fprintf(table, "  [%d] %s\n", k+1, remark)
	}
	for _, l := range r.Loops {
		if l.Abridged {
			fmt.Fprintf(table, "  the loop at line %d carries more through scalars, pointers or calls than is listed\n", l.Head.Line)
		}
	}
	for _, array := range r.Crowded {
		fmt.Fprintf(table, "  %s has so many references that each write is paired only with those next to it; --json lists all\n",
			r.Spell(array.Ref))
	}
	if len(r.Overlaps) > 0 {
		fmt.Fprintf(table, "  this list assumes that %s\n", noOverlap(r.Overlaps))
	}
}

// shareARow reports whether two dependences can share a row, as those of `s := s + x` on itself do.
func shareARow(d, e *depend.Dependence) bool {
	return d.From == e.From && d.To == e.To && d.Kind != e.Kind && d.Medium == e.Medium && d.Var == e.Var &&
		d.Remark() == e.Remark() && d.FromExpr.Equal(e.FromExpr) && d.ToExpr.Equal(e.ToExpr) &&
		slices.Equal(d.Direction, e.Direction) && slices.Equal(d.Distance(), e.Distance())
}

// witnessText returns a witness as `i = 1 → i = 2 (n = 3)`.
func witnessText(w *depend.Witness) string {
	if w == nil {
		return ""
	}
	var text string
	if len(w.From)+len(w.To) > 0 {
		text = strings.TrimSpace(depend.ListValues(w.From) + " → " + depend.ListValues(w.To))
	}
	if params := depend.ListValues(w.Params); params != "" {
		text += " (" + params + ")"
	}
	text = strings.TrimSpace(text)
	if text == "" {
		return "always"
	}
	return text
}

// noOverlap returns a condition under which all the pairs are apart.
func noOverlap(pairs depend.Overlaps) string {
	names := pairs.Names()
	if len(names) == 2 {
		return names[0] + " and " + names[1] + " do not overlap"
	}
	return "no two of " + strings.Join(names, ", ") + " overlap"
}
