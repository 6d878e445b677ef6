package syntax

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
)

var (
	expressionForms = strings.Split(`@ + 1; 1 - @; -@; ~@; @ ^ 2; @ !; NOT @; @ AND b; b OR @; @ = 1; 1 < @; @ IS NULL; @ IS NOT TRUE; @ IS DISTINCT FROM 1;
		@ BETWEEN 1 AND 2; 1 NOT BETWEEN @ AND @; @ IN (1, 2); 1 IN @; @ NOT IN (SELECT 1); @ > ALL (SELECT @); @ = ANY ([1]); @ LIKE 'a'; @ SIMILAR TO 'a';
		@ COLLATE nocase; @::INT[]; TRY_CAST(@ AS DATE); @ AT TIME ZONE 'UTC'; INTERVAL @ DAY; @[1]; l[@:@:-1]; @[:-:2]; @.f; @."a b"; @.f(); @ -> 'a'; @ ->> 'a';
		f(lambda x: @); f(x -> @); f(a := @); [@ FOR x IN @ IF @]; {'a': @}; MAP {@: @}; ARRAY[@]; ARRAY(SELECT @ ORDER BY 1); (@, 1); CASE @ WHEN 1 THEN @ END;
		coalesce(@, 1); TRY(@); EXISTS (SELECT @); extract(year FROM @); trim(BOTH @ FROM @); 1 OPERATOR(main.+) @; COLUMNS(@); f(*COLUMNS(@)); GROUPING(@);
		sum(DISTINCT @ ORDER BY @) FILTER (@); mode() WITHIN GROUP (ORDER BY @); lag(@ RESPECT NULLS) OVER (ORDER BY @ RANGE @ PRECEDING EXCLUDE TIES); -1; #1; ?`, ";")
	queryForms = strings.Split(`@ ORDER BY 1; @ LIMIT 1; @ OFFSET 1; @ LIMIT 5 PERCENT; @ ORDER BY ALL LIMIT 1 OFFSET 2; @ UNION @; @ EXCEPT ALL @ INTERSECT @;
		@ UNION ALL BY NAME @; WITH c AS @ @; WITH RECURSIVE r USING KEY (a) AS (@ UNION @) FROM r; FROM @ x(a) TABLESAMPLE 3 ROWS; SELECT DISTINCT ON (1) @;
		FROM @ USING SAMPLE 10% (bernoulli, 1); DESCRIBE @; SUMMARIZE @; VALUES (@), (2); FROM VALUES (@) v(a); FROM (@ a JOIN @ b USING (a)) j; FROM @ POSITIONAL JOIN @, @;
		FROM @ NATURAL FULL JOIN (@ CROSS JOIN @); PIVOT @ ON a IN (1), b IN (2) USING sum(c); UNPIVOT @ ON (a, b) AS x INTO NAME n VALUE v, w;
		PIVOT @ ON a IN (x, "y z" AS w, 'v', NULL) GROUP BY d; FROM @ PIVOT (min(c), max(c) m FOR (a, b) IN ((x, 1), ('y', z) AS w, (x, y)));
		FROM @ UNPIVOT INCLUDE NULLS (v FOR n IN (a)); SELECT 1 FROM @ GROUP BY CUBE (a, b), () HAVING true; FROM @ GROUP BY ALL; FROM unnest(@) WITH ORDINALITY`, ";")
)

// A printer's faults are mostly brackets that it leaves out, so each form is put inside each other.
func TestEveryFormPrintsInsideEveryOther(t *testing.T) {
	if testing.Short() {
		t.Skip("it compiles thousands of statements, one at a time")
	}
	engine, printed := startDuckDB(t), 0
	nest := func(forms []string, prefix, leaf string) {
		for _, outer := range forms {
			for _, inner := range forms {
				sql := prefix + strings.ReplaceAll(outer, "@", "("+strings.ReplaceAll(inner, "@", leaf)+")")
				if _, _, err := compile(t.Context(), engine, sql); assert.NotErrorIs(t, err, errMisprinted, sql) && err == nil {
					printed++
				}
			}
		}
	}
	nest(expressionForms, "SELECT ", "(a)")
	nest(queryForms, "", "(FROM t)")
	assert.Greater(t, printed, 4000)
}
