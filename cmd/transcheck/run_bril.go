package main

import (
	"transcheck/internal/driver"
	"transcheck/ir/interp"
	"transcheck/lang/bril"
)

// A brilRun is the object of `run --json` for a Bril program.
type brilRun struct {
	Status string   `json:"status"`
	Output []any    `json:"output"`
	Result any      `json:"result"`
	Arrays struct{} `json:"arrays"`
	Steps  int      `json:"steps"`
	Cause  string   `json:"cause,omitempty"`
	Line   int32    `json:"line,omitempty"`
}

// runBril runs a Bril program as it is written.
func (c *runCmd) runBril(s *session, unit *driver.Unit, in *interp.Input) error {
	object := brilRun{Output: []any{}}
	options := bril.RunOptions{Steps: c.Steps, Print: func(line []interp.Value) bool {
		if c.JSON {
			for _, v := range line {
				object.Output = append(object.Output, bril.JSONValue(v))
			}
			return true
		}
		_, err := s.out.Write(bril.AppendLine(s.out.AvailableBuffer(), line))
		return err == nil
	}}
	result := bril.NewMachine(unit.Bril).Run(s.ctx, in, options)
	if err := s.ctx.Err(); err != nil {
		return err
	}
	if c.JSON {
		object.Status, object.Steps, object.Result = result.Status.String(), result.Steps, bril.JSONValue(result.Value)
		if result.Status != interp.OK {
			object.Cause, object.Line = result.Cause, result.Line
		}
		if err := s.printJSON(object); err != nil {
			return err
		}
	}
	if err := s.out.Flush(); err != nil {
		return err
	}
	switch {
	case c.JSON:
	case result.Status != interp.OK:
		runPrintStop(s, unit.Program, result.Line, result.Status, result.Cause)
	case result.Value.Type != nil && in.Func.Name != "main":
		line := bril.AppendLine(nil, []interp.Value{result.Value})
		s.notef("result = %s", line[:len(line)-1])
	}
	return c.finish(s, result.Status, result.Steps)
}
