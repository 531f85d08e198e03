package trans

import (
	"slices"
	"sync"

	"transcheck/ctl"
	"transcheck/internal/parallel"
)

// splitNodes is the size of function from which listing its matches is shared among the cores.
const splitNodes = 30_000

// list notes the matches of a search without rewriting.
func (s *search) list() {
	if slices.Contains(s.cutShort, s.rule.Name) {
		return
	}
	ids, first := s.take()
	// A budget that the caller set must run out at the same point on every machine.
	if parts := min(parallel.Cores(), len(ids)/splitNodes+1); parts > 1 && first && s.options.Budget == 0 {
		s.listInParts(ids, parts)
	} else {
		s.listAt(ids, first)
	}
}

func (s *search) listAt(ids []int32, first bool) {
	var here []pendingMatch
	for _, id := range ids {
		if s.options.CountOnly {
			s.examine(s.fn.Nodes[id], first, func(*ruleCase, ctl.Job) { s.count++ })
			continue
		}
		if s.options.Summarize && s.listed[s.rule] > crowdedMatches+matchesPerNode*s.size {
			s.cutShort = append(s.cutShort, s.rule.Name)
			return
		}
		here = s.matchesAt(s.fn.Nodes[id], first, here[:0])
		if len(here) > 0 {
			remember(&s.listed, s.rule, s.listed[s.rule]+len(here))
		}
		for _, f := range here {
			s.matches = append(s.matches, s.matchOf(f))
		}
	}
}

// prebuild builds the index and prepares the checker at the same time, before a first pass over a large function.
func (s *search) prebuild() {
	var work sync.WaitGroup
	work.Go(func() {
		s.index.ready()
		s.Preds(s.Entry(), nil) // the function builds its lists on first use
	})
	err := s.check(func() {
		for _, c := range s.rule.cases {
			s.checker.Prepare(c.whole)
		}
	})
	work.Wait()
	if err != nil {
		s.checker.Stop(err)
	}
}

// listInParts gives each stretch of the nodes to an executor of its own. They share the index and what the checker prepared.
func (s *search) listInParts(ids []int32, parts int) {
	s.prebuild()
	searches := make([]*search, parts)
	for i := range parts {
		x := s.newExecutor(s.fn)
		x.index.adopt(&s.index)
		x.engine.Adopt(s.engine)
		searches[i] = x.search(&x.top, s.rule.Rule)
	}
	err := parallel.For(parts, func(i int) error {
		stretch := ids[i*len(ids)/parts : (i+1)*len(ids)/parts]
		return searches[i].check(func() { searches[i].listAt(stretch, true) })
	})
	if err != nil {
		s.checker.Stop(err)
	}
	for _, part := range searches {
		s.count, s.matches = s.count+part.count, append(s.matches, part.matches...)
		s.refused = append(s.refused, part.refused...)
		s.cutShort = append(s.cutShort, part.cutShort...)
	}
}
