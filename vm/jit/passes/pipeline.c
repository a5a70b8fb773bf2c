#include "jit/passes/pipeline.h"

#include "jit/ir/ir_check.h"

enum { ESCAPE_ROUNDS = 3 };

static void finish_stage(const Pipeline *p, LooseEnds left)
{
    invariants_end_stage();
    if (left == LEFT_NEW_EDGES)
        pass_block_order(p->g);
    if (left != LEFT_NOTHING)
        pass_phis(p->g);
    if (p->checks_each_pass)
        ir_check(p->g);
}

LooseEnds pipeline_run_pass(const Pipeline *p, const char *name, LooseEnds (*pass)(Graph *g))
{
    invariants_begin_stage(name);
    LooseEnds left = pass(p->g);
    finish_stage(p, left);
    return left;
}

#define RUN(pass) pipeline_run_pass(p, #pass, pass)

/* A new pass is one more line here, before pass_dead_code. */
static void optimize(const Pipeline *p)
{
    RUN(pass_simplify);
    /* An object may stop escaping once the one that held it has gone. */
    for (int round = 0; round < ESCAPE_ROUNDS && RUN(pass_escape) != LEFT_NOTHING; round++)
        RUN(pass_simplify);
    RUN(pass_hoist);
    RUN(pass_simplify);
    RUN(pass_dead_code);
    RUN(pass_barriers);
}

bool pipeline_run(const Pipeline *p)
{
    invariants_begin_stage("the front end");
    finish_stage(p, LEFT_NEW_EDGES);
    optimize(p);
    if (!p->checks_each_pass) {
        invariants_begin_stage("some pass (-Xjit:check names it)");
        invariants_end_stage();
        ir_check(p->g);
    }
    invariants_begin_stage("pass_held_places");
    return pass_held_places(p->g, p->domain);
}
