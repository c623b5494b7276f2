package status

// The problems of the vault.
const (
	VaultLocked     Code = "vault_locked"
	VaultUnwritable Code = "vault_unwritable"
	VaultDamaged    Code = "vault_damaged"
)

var vaultCodes = []Code{VaultLocked, VaultUnwritable, VaultDamaged}
