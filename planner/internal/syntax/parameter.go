package syntax

import (
	"cmp"
	"strconv"

	"hudiflight/internal/fault"
	"hudiflight/internal/sqltoken"
)

const maxParameters = 65535

// numberParameters writes each ? with its number, and returns the names of all parameters: named ones in the order
// of their first use, and all numbers up to the highest. Clients count in the order of the text, while DuckDB
// would count those of a WINDOW clause before those of the WHERE.
func numberParameters(ts tokens) (names []string, _ error) {
	seen := map[string]bool{}
	for i, t := range ts {
		if t.kind != parameter {
			continue
		}
		name := cmp.Or(fold(t.text[1:]), strconv.Itoa(len(names)+1))
		if sqltoken.Digits(name) == 0 {
			if !seen[name] {
				seen[name], names = true, append(names, name)
			}
			continue
		}
		number, err := strconv.Atoi(name)
		if err != nil || number < 1 || number > maxParameters {
			return nil, fault.Limit("parameters are numbered from 1 to %d, which %s is not", maxParameters, name)
		}
		for len(names) < number {
			names = append(names, strconv.Itoa(len(names)+1))
		}
		if t.text != "$" {
			ts[i].text = " $" + strconv.Itoa(number) + " "
		}
	}
	return names, nil
}
