@testable import NearbyRadio

extension Parser {
  static let advertisement: Parser = Parser(name: "advertisement") {
    [Advertisement(psm: 0x80, token: 7).encoded]
  } read: { input in
    let advertisement = try Advertisement(decoding: input)
    try require(advertisement.psm >= 0x80, "it leads to no other service's PSM")
    try require(input.starts(with: advertisement.encoded), "an advertisement reads back as it was")
  }
}
