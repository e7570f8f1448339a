"""Tests that Bazel refuses a target before it builds anything."""

_allow_failures = analysis_test_transition(
    settings = {"//command_line_option:allow_analysis_failures": "True"},
)

def _refusal_test_impl(ctx):
    target = ctx.attr.target[0]
    causes = target[AnalysisFailureInfo].causes.to_list() if AnalysisFailureInfo in target else []
    said = "\n".join([cause.message for cause in causes])
    return [AnalysisTestResultInfo(
        success = ctx.attr.message in said,
        message = "%s was not refused with: %s\nThe errors were: %s" % (target.label, ctx.attr.message, said or "none"),
    )]

refusal_test = rule(
    _refusal_test_impl,
    doc = "Passes if the analysis of `target`, which is tagged `manual`, fails with `message`.",
    attrs = {
        "message": attr.string(mandatory = True),
        "target": attr.label(cfg = _allow_failures),
    },
    analysis_test = True,
)
