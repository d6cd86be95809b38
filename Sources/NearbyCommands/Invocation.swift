import Nearby
import NearbySystem

/// What one run of a command works with.
struct Invocation: Sendable {
  /// The command line over the defaults from `config`.
  let options: OptionValues
  let settings: SettingsFolder
  let output: CommandOutput
  let signals: SignalTrap

  var name: String { options.text(.name)?.trimmed ?? DeviceName.fitting(CurrentProcess.hostName) }

  var discovery: DiscoveryOptions { DiscoveryOptions(interfaces: options.allTexts(.interface)) }

  /// This program as others see it. The identity is made on first use.
  func localPeer() throws -> LocalPeer {
    try LocalPeer(name: name, identity: Identity(storedAt: settings.identityPath))
  }
}
