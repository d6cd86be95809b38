import Nearby
import NearbyHTTPServer
import NearbySystem
import NearbyTransfer
import Testing

@testable import NearbyLocalSend

@Suite struct WireTests {
  private func offer(_ files: String...) throws -> CheckedOffer {
    let listed = files.enumerated().map { "\"\($0)\": {\($1)}" }.joined(separator: ",")
    return try CheckedOffer(json: Array(#"{"info": {"alias": "A", "new": [1]}, "files": {\#(listed)}}"#.utf8))
  }

  @Test func anOfferBecomesATree() throws {
    let checked = try offer(
      #""fileName": "d/e/b", "size": 2, "sha256": null, "metadata": null, "preview": null"#,
      #""fileName": "d/a", "size": 1, "sha256": "\#(String(repeating: "Ab", count: 32))", "future": {}"#)
    let summary = checked.contents.offer
    #expect(summary.names.map(\.description) == ["d"])
    #expect(summary.fileCount == 2 && summary.folderCount == 2 && summary.byteCount == 3)
    #expect(
      checked.files["1"]?.item == 0 && checked.files["1"]?.checksum == Array(repeating: 0xAB, count: 32))
    #expect(checked.files["0"]?.token != checked.files["1"]?.token)
  }

  @Test(arguments: [
    (#""fileType": "text/plain", "size": 3, "preview": "hé""#, true),
    (#""fileType": "text/plain", "size": 9000, "preview": "only the start""#, false),
    (#""fileType": "image/png", "size": 2, "preview": "AA""#, false),
    (#""fileType": "text/plain", "size": 0"#, false),
  ])
  func onlyAWholeTextIsAMessage(fields: String, isMessage: Bool) throws {
    let checked = try offer(#""fileName": "a.txt", "# + fields)
    #expect(checked.contents.offer.text == (isMessage ? "hé" : nil))
    #expect(checked.files.isEmpty == isMessage)
  }

  @Test(arguments: ["..", "a/../b", "/a", "", "a/", "./a", #"a\u0000"#, ".nearby-partial/a", #"..\/\u0301"#])
  func aNameThatIsNotConfinedGetsNoToken(name: String) throws {
    let bad = #""fileName": "\#(name)", "size": 1"#
    #expect(try Array(offer(#""fileName": "fine", "size": 1"#, bad).files.keys) == ["0"])
    #expect(throws: NearbyError.self) { try offer(bad) }
  }

  @Test(arguments: ["-1", "18446744073709551616", "1e400", "0.5", "null", "\"1\""])
  func aSizeMustBeAWholeNumber(size: String) {
    #expect(throws: MalformedData.self) { try offer(#""fileName": "a", "size": \#(size)"#) }
  }

  @Test func anAliasIsMadeFitToBeAName() {
    #expect(DeviceInfo(alias: " ").name == "unnamed")
    #expect(DeviceInfo(alias: "a\0").name == "a\u{FFFD}")
    #expect(DeviceInfo(alias: String(repeating: "é", count: 99)).name.utf8.count == 62)
  }

  @Test func absentValuesAreLeftOutSinceTheAppRejectsNull() {
    #expect(String(decoding: DeviceInfo(alias: "a/b").json, as: UTF8.self) == #"{"alias":"a/b"}"#)
  }

  @Test func queryValuesAreEscaped() {
    #expect(
      LocalSendRoute.prepareUpload.target(["pin": "a+b &c"])
        == "/api/localsend/v2/prepare-upload?pin=a%2Bb%20%26c")
    #expect(LocalSendRoute.cancel.target(["sessionId": nil]) == "/api/localsend/v2/cancel")
  }

  @Test func namesThatAreNotUTF8StayApart() throws {
    #expect(OutgoingFileList.name(for: try RelativePath(bytes: Array("é/".utf8) + [0xE9, 0x41])) == "é/%E9A")
  }

  @Test(arguments: [
    "2001-09-09T01:46:40.25Z", "2001-09-09t01:46:40.250000000999z", "2001-09-09 01:46:40.25",
    "2001-09-09T07:16:40.25+05:30", "2001-09-08T23:46:40.25-02:00",
  ])
  func timesAreReadInEveryForm(text: String) {
    #expect(Timestamp(rfc3339: text) == Timestamp(seconds: 1_000_000_000, nanoseconds: 250_000_000))
  }

  @Test(arguments: [
    "", "2001-09-09", "2001-13-09T01:46:40Z", "99999999999-09-09T01:46:40Z", "2001-09-09T01:46:40Zx",
  ])
  func whatIsNoTimeIsNil(text: String) { #expect(Timestamp(rfc3339: text) == nil) }

  @Test(arguments: [NearbyError.Code.noSpace, .unwritableDestination])
  func aSenderIsNotToldWhereTheInboxIs(code: NearbyError.Code) throws {
    let response = HTTPResponse(failure: NearbyError(code, "cannot write to '/home/bob/in'"))
    guard case .bytes(let body) = response.body else { throw MalformedData("the body is streamed") }
    #expect(response.status == (code == .noSpace ? 507 : 500))
    #expect(try !ErrorBody(json: body).message.contains("/"))
  }

  @Test func timesAreWrittenToTheNanosecond() {
    #expect(Timestamp(seconds: -1, nanoseconds: 5).rfc3339 == "1969-12-31T23:59:59.000000005Z")
    #expect(Timestamp(seconds: .max).rfc3339 == nil && Timestamp(seconds: 1 << 40).rfc3339 == nil)
  }
}
