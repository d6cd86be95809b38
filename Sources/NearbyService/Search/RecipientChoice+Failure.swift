import Nearby
import NearbySystem

extension RecipientChoice {
  /// Why a search has ended without its device. `failure` is that of the last dial.
  func failure(
    toFind role: Role, among listed: [RemoteDevice], after wait: Duration, last failure: (any Error)?
  ) -> NearbyError {
    let failure = failure as? NearbyError
    switch verdict(among: listed) {
    case .ambiguous(let devices):
      return NearbyError(
        .ambiguous, "'\(description)' could be \(Self.list(devices))",
        cause: FailureCause.severalFound(role, example: devices.lazy.compactMap(\.id).first))
    case .otherKeys(let devices):
      return NearbyError(
        .identityMismatch,
        "'\(description)' is remembered as \(expectedID?.short ?? "another"), but only \(Self.list(devices)) is nearby",
        cause: FailureCause.keyChanged(under: [description]))
    case .certain, .firstContact:
      if let failure, failure.code == .identityMismatch { return failure }
      return NearbyError(
        .unreachable,
        "'\(description)' is nearby but does not answer\(failure.map { " (\($0.message))" } ?? "")",
        cause: FailureCause.seenButSilent)
    case .nobody:
      let names = Set(listed.map(\.name)).sorted()
      return NearbyError(
        .peerNotFound, "found no \(role.noun) '\(description)' in \(TimeSpan.describe(wait))",
        cause: FailureCause.nobodyFound(role, wanted: description, by: protocols[0], nearby: names))
    }
  }

  /// A device that shows no key is told apart by its address.
  private static func list(_ devices: [RemoteDevice]) -> String {
    devices.map { $0.id == nil ? "\($0) at \($0.addresses.first?.host ?? "")" : $0.description }.sorted()
      .joined(separator: " or ")
  }
}
