package main

import (
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"

	"hudiflight/internal/health"
	"hudiflight/internal/render"
)

// unreadable is the status of a table that could not be checked.
const unreadable = "error"

// A finding is a row of hudi_health.
type finding struct {
	Table  string `json:"table"`
	Rule   string `json:"rule"`
	Status string `json:"status"`
	Found  string `json:"found"`
	Advice string `json:"advice"`
}

func (f finding) needsAttention() bool {
	return f.Status == string(health.Warn) || f.Status == unreadable
}

// A checkup prints doctor's findings as they come, and sums them up.
type checkup struct {
	out, notes   io.Writer
	format       render.Format
	warningsOnly bool

	checked, printed, unread int
	unhealthy                []string
	// warned counts the tables with a warning, by rule.
	warned map[string]int
}

func (c *checkup) add(table string, findings []finding) error {
	if c.checked++; c.warned == nil {
		c.warned = map[string]int{}
	}
	problems := slices.DeleteFunc(slices.Clone(findings), func(f finding) bool { return !f.needsAttention() })
	if len(problems) > 0 {
		c.unhealthy = append(c.unhealthy, table)
	}
	for _, f := range slices.CompactFunc(slices.Clone(problems), func(a, b finding) bool { return a.Rule == b.Rule }) {
		if f.Status == unreadable {
			c.unread++
		} else {
			c.warned[f.Rule]++
		}
	}
	if c.warningsOnly {
		findings = problems
	}
	if c.format == render.JSON {
		return c.printJSON(findings)
	} else if len(findings) > 0 {
		c.printText(table, findings)
	}
	return nil
}

func (c *checkup) printJSON(findings []finding) error {
	lines := json.NewEncoder(c.out)
	lines.SetEscapeHTML(false)
	for _, f := range findings {
		if err := lines.Encode(f); err != nil {
			return err
		}
	}
	return nil
}

func (c *checkup) printText(table string, findings []finding) {
	width := 0
	for _, f := range findings {
		width = max(width, len(f.Rule))
	}
	line := func(status, rule, text string) {
		fmt.Fprintln(c.out, render.EscapeControls(fmt.Sprintf("  %-7s  %-*s  %s", status, width, rule, text)))
	}
	if c.printed++; c.printed > 1 {
		fmt.Fprintln(c.out)
	}
	fmt.Fprintln(c.out, render.EscapeControls(table))
	for _, f := range findings {
		if line(f.Status, f.Rule, f.Found); f.Advice != "" {
			line("", "", "→ "+f.Advice)
		}
	}
}

// conclude prints the summary, and fails if a table needs attention.
func (c *checkup) conclude() error {
	if c.printed > 0 {
		fmt.Fprintln(c.notes)
	}
	fmt.Fprintf(c.notes, "Checked %s: %d without warnings, %d with warnings, %d unreadable.\n",
		countTables(c.checked), c.checked-len(c.unhealthy), len(c.unhealthy)-c.unread, c.unread)
	for _, rule := range slices.Sorted(maps.Keys(c.warned)) {
		fmt.Fprintf(c.notes, "  %s: %s\n", render.EscapeControls(rule), countTables(c.warned[rule]))
	}
	if len(c.unhealthy) > 0 {
		return fmt.Errorf("attention is needed for %d of %d tables: %s", len(c.unhealthy), c.checked, strings.Join(c.unhealthy, ", "))
	}
	return nil
}

func countTables(n int) string {
	if n == 1 {
		return "1 table"
	}
	return fmt.Sprint(n, " tables")
}
