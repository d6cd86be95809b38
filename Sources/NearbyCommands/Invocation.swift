import Nearby
import NearbyRadio
import NearbyService
import NearbySystem
import NearbyTerminal
import NearbyTransfer

/// What one run of a command works with.
struct Invocation: Sendable {
  /// The command line over the defaults from `config`.
  let options: OptionValues
  let settings: SettingsFolder
  let output: CommandOutput
  let signals: SignalTrap
  /// Nil under `--no-history`.
  let history: HistoryRecorder?

  var name: String { options.text(.name)?.trimmed ?? DeviceName.fitting(CurrentProcess.hostName) }

  var discovery: DiscoveryOptions {
    var discovery = DiscoveryOptions(interfaces: options.allTexts(.interface))
    discovery.usesRadio = options.has(.radio)
    if discovery.usesRadio { discovery.directWiFi = directWiFi }
    return discovery
  }

  /// How long to look for all who are nearby: `--wait`, or else `usual`, which is too short for a radio.
  func lookingTime(usually usual: Duration) -> Duration {
    options.time(.wait) ?? (options.has(.radio) ? CommandLimits.radioListWait : usual)
  }

  /// How to look for a receiver.
  var searchOptions: Sender.Options {
    var search = Sender.Options()
    search.discovery = discovery
    if options.has(.radio) { search.searchTime = CommandLimits.radioSearchTime }
    if let wait = options.time(.wait) { (search.searchTime, search.waitsAtAddress) = (wait, true) }
    return search
  }

  /// How to look for a peer that may ask its user, wait for the answer, and confirm the code.
  var askingOptions: Sender.Options {
    var asking = searchOptions
    if let timeout = options.time(.timeout) { asking.answerTime = timeout < TimeSpan.forever ? timeout : nil }
    asking.verifiesCode = options.has(.verify)
    asking.confirm = output.console.confirmRecipient
    return asking
  }

  /// This user's device, which a receiver needs: senders remember its key.
  func device() async throws -> LocalDevice {
    do {
      return try await LocalDevice(name: name)
    } catch let error as NearbyError where error.meansKeyCannotBeKept {
      throw NearbyError(
        .systemFailure, "\(error.message); set HOME or XDG_CONFIG_HOME to a folder that you can write to",
        cause: error.cause)
    }
  }

  /// The same for a command that only dials, which can do without a lasting key.
  func diallingDevice() async throws -> LocalDevice {
    do {
      return try await device()
    } catch let error as NearbyError where error.meansKeyCannotBeKept {
      output.notice("using a one-off key, so receivers see a stranger: \(error.message)")
      return try await LocalDevice.oneOff(name: name)
    }
  }
}

extension NearbyError {
  fileprivate var meansKeyCannotBeKept: Bool { code == .systemFailure && cause is SystemError }
}
