#include "admin/jdks/choice.h"

#include "admin/support/error.h"

static ReleaseSet set_of(const JdkMenu *menu)
{
    ReleaseSet set = 0;
    for (size_t i = 0; i < menu->count; i++)
        set |= release_alone(menu->releases[i]);
    return set;
}

bool menu_has(const JdkMenu *menu, int release)
{
    return set_of(menu) & release_alone(release);
}

void menu_add(JdkMenu *menu, int release)
{
    if (!menu_has(menu, release) && menu->count < ATOLL_RELEASE_COUNT)
        menu->releases[menu->count++] = release;
}

JdkMenu menu_of(const AtollJdks *jdks)
{
    JdkMenu menu = {0};
    for (size_t i = 0; i < jdks->count; i++)
        menu_add(&menu, jdks->items[i].release);
    return menu;
}

MenuText menu_text(const JdkMenu *menu)
{
    MenuText result = {""};
    char *end = result.text;
    for (ReleaseSet left = set_of(menu); left; left &= left - 1) {
        bool is_last = !(left & (left - 1));
        end += sprintf(end, "%s%d",
                       end == result.text ? ""
                       : is_last          ? " and "
                                          : ", ",
                       releases_oldest(left));
    }
    return result;
}

static void explain(const JdkMenu *menu, const ProgramNeeds *needs, const char *holder,
                    AtollError *error)
{
    const JdkMenu supported = {{ATOLL_RELEASES}, ATOLL_RELEASE_COUNT};
    int least = releases_oldest(needs->able);
    bool is_exact = least < LAST_RELEASE && !(needs->able & release_alone(least + 1));
    const char *rest = is_exact ? " exactly, since it uses preview features" : " or later";
    if (needs->able & set_of(&supported))
        error_set(error, "%s needs Java %d%s, and %s %s", needs->subject, least, rest, holder,
                  menu_text(menu).text);
    else
        error_set(error, "%s needs Java %d%s, and Atoll runs only %s", needs->subject, least, rest,
                  menu_text(&supported).text);
}

int choose_release(const JdkMenu *menu, const ProgramNeeds *needs, const char *holder,
                   AtollError *error)
{
    ReleaseSet suited = set_of(menu) & (set_of(menu) & needs->likely ? needs->likely : needs->able);
    if (suited)
        return suited & release_alone(*menu->releases) ? *menu->releases : releases_oldest(suited);
    explain(menu, needs, holder, error);
    return 0;
}
