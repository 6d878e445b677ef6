package tablefunc

import (
	"os"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"hudiflight/internal/fault"
)

func TestEveryFunctionHasARule(t *testing.T) {
	manual, err := os.ReadFile("../../../docs/policies.md")
	require.NoError(t, err)
	for name, f := range functions {
		assert.NotZero(t, f.rule, "%s has no rule for users with policies", name)
		assert.Contains(t, string(manual), "`"+name+"`", "docs/policies.md lacks the rule")
	}
	_, err = Function{name: "hudi_new"}.Bind(t.Context(), Call{HasPolicies: true})
	require.ErrorIs(t, err, fault.ErrForbidden)
}
