import NearbyHTTPServer

/// The files of the `Assets` folder, which the build puts into the program.
enum Asset {
  static func response(at path: [[UInt8]]) -> HTTPResponse? {
    guard path.count == 2, path[0].elementsEqual("assets".utf8) else { return nil }
    let script = "text/javascript; charset=utf-8"
    return switch String(decoding: path[1], as: UTF8.self) {
    case "page.css": HTTPResponse(type: "text/css; charset=utf-8", PackageResources.page_css)
    case "icon.svg": HTTPResponse(type: "image/svg+xml", PackageResources.icon_svg)
    case "download.js": HTTPResponse(type: script, PackageResources.download_js)
    case "upload.js": HTTPResponse(type: script, PackageResources.upload_js)
    case "transfer.js": HTTPResponse(type: script, PackageResources.transfer_js)
    case "card.js": HTTPResponse(type: script, PackageResources.card_js)
    case "pace.js": HTTPResponse(type: script, PackageResources.pace_js)
    case "awake.js": HTTPResponse(type: script, PackageResources.awake_js)
    case "sha256.js": HTTPResponse(type: script, PackageResources.sha256_js)
    default: nil
    }
  }

  /// A whole page. `root` leads from it to the front page.
  static func page(title: Markup, main: Markup, script: Markup, root: Markup = "./", isEncrypted: Bool)
    -> HTTPResponse
  {
    let page = Markup(
      template: PackageResources.page_html,
      [
        "title": title, "main": main, "script": script, "root": root,
        "encryption": isEncrypted ? "encrypted" : "without encryption",
      ])
    var response = HTTPResponse(type: "text/html; charset=utf-8", page.bytes)
    response.headers["Content-Security-Policy"] = SafetyHeaders.pagePolicy
    return response
  }

  /// Why there is nothing to show: a page for a browser, else a line. It needs no token, and names nobody.
  static func notice(_ status: UInt16, _ heading: String, _ advice: String, for request: HTTPRequest)
    -> HTTPResponse
  {
    guard request.isFromBrowser else {
      return HTTPResponse(status, text: "\(heading). \(advice)")
    }
    let style = Markup(template: PackageResources.page_css, [:])
    let page = Markup(
      template: PackageResources.notice_html,
      ["heading": "\(text: heading)", "advice": "\(text: advice)", "style": style])
    var response = HTTPResponse(status, type: "text/html; charset=utf-8", page.bytes)
    response.headers["Content-Security-Policy"] = SafetyHeaders.noticePolicy
    return response
  }
}
