package status

// The problems of the vault.
const (
	VaultUnwritable Code = "vault_unwritable"
)

var vaultCodes = []Code{VaultUnwritable}
