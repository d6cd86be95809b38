import NearbySystem

@testable import NearbyFrontEnd

extension Parser {
  static let controlRequest: Parser = Parser(name: "control-request") {
    try [
      ControlRequest(request: .watch, full: true),
      ControlRequest(request: .accept, number: 7, always: true, dir: "/in", dirHex: "2f61", code: "123 456"),
      ControlRequest(request: .visible, visible: "off", seconds: 1.5),
    ].map { try $0.line }
  } read: { input in
    let request = try ControlRequest(checking: input)
    try require(try ControlRequest(checking: request.line) == request, "a request reads back as it was")
    try require(request.folder?.isAbsolute ?? true, "a folder is absolute")
    try require(Duration.seconds(request.seconds ?? 0) <= TimeSpan.forever, "a time fits the clock")
  }
}
