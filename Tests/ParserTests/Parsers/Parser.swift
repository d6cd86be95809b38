/// One of our parsers, as the fuzzer and the tests drive it. Tools/Fuzz compiles this folder too.
struct Parser: Sendable, CustomStringConvertible {
  /// A parser accepted an input and then got something wrong.
  struct Fault: Error {
    let broken: String
  }

  static let all: [Parser] = [
    .dns, .discovery, .advertisement, .frames, .connectionData, .identity, .offer, .senderMessages, .audit,
    .receiverMessages,
    .relayMessages, .relayScript, .request,
    .shareRequest, .shareListing, .versionListing,
    .exclusions, .knownDevices, .visibility, .config, .localSendOffer, .localSendCertificate, .time,
    .webRequest,
    .webOffer, .webToken, .controlRequest, .stampRow, .trashName, .wifiDetails,
    .quickShareFrame, .quickShareOffer, .quickShareHandshake, .quickShareAdvertisement,
  ]

  let name: String
  /// Valid inputs to start from.
  let seeds: @Sendable () throws -> [[UInt8]]
  /// Throws to refuse the input, or throws a `Fault`.
  let read: @Sendable ([UInt8]) throws -> Void

  var description: String { name }

  static func require(_ condition: @autoclosure () throws -> Bool, _ promise: String) throws(Fault) {
    guard (try? condition()) == true else { throw Fault(broken: promise) }
  }

  /// What went wrong with `input`, if anything. To refuse it is not wrong.
  func fault(on input: [UInt8]) -> String? {
    do {
      try read(input)
      return nil
    } catch {
      return (error as? Fault)?.broken
    }
  }
}
